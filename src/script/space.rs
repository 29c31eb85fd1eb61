//! The `space` library: searches over points and grids that would be slow in Lua.

use std::ffi::CStr;

use super::datum::{Datum, Table};
use super::stack::{Native, Returns, Stack, native};
use super::stdlib::wrong_argument;
use crate::model::Problem;

pub const FUNCTIONS: &[(&CStr, Native)] = &[(c"nearest", native!(nearest))];

fn list<'a>(stack: Stack, position: i32) -> Result<Table<'a>, Problem> {
    stack.get(position).table().ok_or_else(|| wrong_argument(stack, position, "a list"))
}

fn number(stack: Stack, position: i32) -> Result<f64, Problem> {
    stack.get(position).number().ok_or_else(|| wrong_argument(stack, position, "a number"))
}

/// `space.nearest(xs, ys, x, y)`: the index of the nearest point and its squared distance, or nil.
fn nearest(stack: Stack) -> Returns {
    let (xs, ys, x, y) = (list(stack, 1)?, list(stack, 2)?, number(stack, 3)?, number(stack, 4)?);
    let points = (1..).map_while(|index| Some((index, xs.number_at(index)? - x, ys.number_at(index)? - y)));
    let distances = points.map(|(index, dx, dy)| (index, dx * dx + dy * dy));
    match distances.reduce(|best, point| if point.1 < best.1 { point } else { best }) {
        Some((index, distance)) => {
            stack.push_number(index as f64);
            stack.push_number(distance);
            Ok(2)
        }
        None => {
            stack.push(Datum::Nil);
            Ok(1)
        }
    }
}
