//! Reads the points of a path, lines or dots, in each of the ways that a state may hold them.

use super::calls::{FAR, Late};
use super::node::MAX_WEIGHT;
use super::read::{LateFields, number, table, wrong};
use super::{Node, Slot, Vector};
use crate::model::Problem;
use crate::script::{Datum, Table};

/// `{ x = 1, y = 2, z = 3 }` or `{ 1, 2, 3 }`. The third is optional.
pub fn read_vector(name: &str, value: Datum) -> Result<Vector, Problem> {
    let mut found = [None, None, Some(0.0)];
    for (axis, coordinate) in table(name, value)?.entries() {
        let axis = match axis {
            Datum::Text(b"x") | Datum::Number(1.0) => 0,
            Datum::Text(b"y") | Datum::Number(2.0) => 1,
            Datum::Text(b"z") | Datum::Number(3.0) => 2,
            _ => continue,
        };
        found[axis] = Some(number(name, coordinate)?.clamp(-FAR, FAR));
    }
    match found {
        [Some(x), Some(y), Some(z)] => Ok(Vector { x, y, z }),
        _ => Err(Problem::new(format!("`{name}` lacks an x or a y")).help("write `{ x = 1, y = 2 }` or `{ 1, 2 }`")),
    }
}

/// Which indices of a list are in use.
struct Window {
    first: i64,
    count: usize,
    ring: Option<i64>,
}

impl Window {
    /// `length` is only asked for if it matters: a list that is used as a queue has none.
    fn new(late: &LateFields, length: impl Fn() -> usize) -> Result<Window, Problem> {
        let ring = late.whole(Late::Ring, "ring")?.filter(|ring| *ring > 0);
        let (first, last) = (late.whole(Late::First, "first")?, late.whole(Late::Last, "last")?);
        let (first, count) = match (first, late.whole(Late::Count, "count")?) {
            (Some(first), Some(count)) => (first, count),
            (None, Some(count)) => {
                let last = last.unwrap_or_else(|| length() as i64);
                let count = count.min(ring.unwrap_or(last));
                (last - count + 1, count)
            }
            (first, None) => {
                let (first, last) = (first.unwrap_or(1), last.unwrap_or_else(|| length() as i64));
                (first, ring.map_or(last - first, |ring| (last - first).rem_euclid(ring)) + 1)
            }
        };
        if count > MAX_WEIGHT as i64 / 2 {
            return Err(format!("{count} points are too many; the limit is {}", MAX_WEIGHT / 2).into());
        }
        let first = ring.map_or(first, |ring| (first - 1).rem_euclid(ring) + 1);
        Ok(Window { first, count: count.max(0) as usize, ring })
    }

    fn indices(&self) -> impl Iterator<Item = i64> {
        std::iter::successors(Some(self.first), |index| Some(if Some(*index) == self.ring { 1 } else { index + 1 }))
            .take(self.count)
    }
}

pub fn item(list: Table<'_>, index: i64) -> Datum<'_> {
    usize::try_from(index).map_or(Datum::Nil, |index| list.at(index))
}

#[inline(always)]
fn coordinate(name: &str, list: Table, index: i64) -> Result<i32, Problem> {
    let number = usize::try_from(index).ok().and_then(|index| list.number_at(index));
    match number.filter(|number| number.is_finite()) {
        Some(number) => Ok(Slot::X.quantize(number.clamp(-FAR, FAR))),
        None => Err(not_a_coordinate(name, list, index)),
    }
}

#[cold]
fn not_a_coordinate(name: &str, list: Table, index: i64) -> Problem {
    wrong(&format!("{name}[{index}]"), "a number", item(list, index))
}

/// Fills in the node's data, tail first.
pub fn read_points(node: &mut Node, late: &LateFields, deep: bool) -> Result<(), Problem> {
    let stride = if deep { 3 } else { 2 };
    let data = &mut node.data;
    if let Some(points) = late.table(Late::Points, "points")? {
        let flat = matches!(points.at(1), Datum::Number(_));
        let window = Window::new(late, || points.len() / if flat { stride } else { 1 })?;
        data.reserve(window.count * stride);
        for index in window.indices() {
            if flat {
                for axis in 1..=stride as i64 {
                    data.push(coordinate("points", points, (index - 1) * stride as i64 + axis)?);
                }
            } else {
                let point: [f64; 3] = read_vector("points[i]", item(points, index))?.into();
                data.extend(point[..stride].iter().map(|value| Slot::X.quantize(*value)));
            }
        }
    } else {
        let lists = [late.table(Late::Xs, "xs")?, late.table(Late::Ys, "ys")?, late.table(Late::Zs, "zs")?];
        let [Some(xs), Some(_), _] = lists else { return Err("it needs `points`, or `xs` and `ys`".into()) };
        let window = Window::new(late, || xs.len())?;
        data.resize(window.count * stride, 0);
        for (axis, (name, list)) in ["xs", "ys", "zs"].into_iter().zip(lists).take(stride).enumerate() {
            let Some(list) = list else { continue };
            for (point, index) in data.chunks_exact_mut(stride).zip(window.indices()) {
                point[axis] = coordinate(name, list, index)?;
            }
        }
    }
    if late.flag(Late::HeadFirst) == Some(true) {
        data.reverse();
        data.chunks_exact_mut(stride).for_each(<[i32]>::reverse);
    }
    node.set(Slot::Stride, stride as f64);
    Ok(())
}
