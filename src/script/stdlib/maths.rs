//! `math`, `bit32`, `%` and `^`, with the same result on every CPU.

use super::{Functions, give, number_argument as number, whole_arguments, wrong_argument};
use crate::model::Problem;
use crate::script::stack::{Returns, Stack, native};

macro_rules! unary {
    ($function:path) => {
        native!(|stack| give(stack, $function(number(stack, 1)?)))
    };
}

pub const FUNCTIONS: Functions = &[
    (c"acos", unary!(libm::acos)),
    (c"asin", unary!(libm::asin)),
    (c"atan", native!(atan)),
    (c"atan2", native!(|stack| give(stack, libm::atan2(number(stack, 1)?, number(stack, 2)?)))),
    (c"cos", unary!(libm::cos)),
    (c"cosh", unary!(libm::cosh)),
    (c"exp", unary!(libm::exp)),
    (c"frexp", native!(frexp)),
    (c"ldexp", native!(|stack| give(stack, libm::ldexp(number(stack, 1)?, number(stack, 2)? as i32)))),
    (c"lerp", native!(lerp)),
    (c"log", native!(log)),
    (c"log10", unary!(libm::log10)),
    (c"pow", native!(power)),
    (c"random", native!(random)),
    (c"randomseed", native!(|_| Err(Problem::new("a game cannot seed the generator").help("the match's seed does")))),
    (c"sin", unary!(libm::sin)),
    (c"sinh", unary!(libm::sinh)),
    (c"tan", unary!(libm::tan)),
    (c"tanh", unary!(libm::tanh)),
];

pub const BIT32: Functions = &[
    (c"arshift", native!(|stack| bits(stack, 1))),
    (c"band", native!(|stack| bits(stack, stack.top()))),
    (c"bnot", native!(|stack| bits(stack, 1))),
    (c"bor", native!(|stack| bits(stack, stack.top()))),
    (c"btest", native!(|stack| bits(stack, stack.top()))),
    (c"bxor", native!(|stack| bits(stack, stack.top()))),
    (c"byteswap", native!(|stack| bits(stack, 1))),
    (c"countlz", native!(|stack| bits(stack, 1))),
    (c"countrz", native!(|stack| bits(stack, 1))),
    (c"extract", native!(|stack| bits(stack, 1))),
    (c"lrotate", native!(|stack| bits(stack, 1))),
    (c"lshift", native!(|stack| bits(stack, 1))),
    (c"replace", native!(|stack| bits(stack, 2))),
    (c"rrotate", native!(|stack| bits(stack, 1))),
    (c"rshift", native!(|stack| bits(stack, 1))),
];

/// The largest number below which doubles hold every whole number.
const EXACT: f64 = (1u64 << 53) as f64;

/// The first `operands` arguments are bits, which wrap; the rest are shifts and widths.
fn bits(stack: Stack, operands: i32) -> Returns {
    for position in 1..=operands {
        if !(0.0..=i64::MAX as f64 / 2.0).contains(&number(stack, position)?.abs()) {
            return Err(wrong_argument(stack, position, "a whole number below 2^62"));
        }
    }
    whole_arguments(stack, operands + 1..=i32::MAX)
}

fn operands(stack: Stack, operator: &str) -> Result<(f64, f64), Problem> {
    stack.to_number(1).zip(stack.to_number(2)).ok_or_else(|| {
        let [left, right] = [1, 2].map(|position| stack.get(position).type_name());
        format!("attempt to perform arithmetic ({operator}) on {left} and {right}").into()
    })
}

pub fn modulo(stack: Stack) -> Returns {
    let (a, b) = operands(stack, "%")?;
    give(stack, a - (a / b).floor() * b)
}

pub fn power(stack: Stack) -> Returns {
    let (base, exponent) = operands(stack, "^")?;
    give(stack, if exponent == 2.0 { base * base } else { libm::pow(base, exponent) })
}

/// With two arguments, as in Lua 5.3, it is `atan2`.
fn atan(stack: Stack) -> Returns {
    let y = number(stack, 1)?;
    give(stack, if stack.get(2).is_nil() { libm::atan(y) } else { libm::atan2(y, number(stack, 2)?) })
}

fn frexp(stack: Stack) -> Returns {
    let (fraction, exponent) = libm::frexp(number(stack, 1)?);
    stack.push_number(fraction);
    stack.push_number(exponent);
    Ok(2)
}

fn lerp(stack: Stack) -> Returns {
    let (from, to, part) = (number(stack, 1)?, number(stack, 2)?, number(stack, 3)?);
    give(stack, if part == 1.0 { to } else { from + (to - from) * part })
}

fn log(stack: Stack) -> Returns {
    let value = number(stack, 1)?;
    let base = if stack.get(2).is_nil() { None } else { Some(number(stack, 2)?) };
    let result = match base {
        None => libm::log(value),
        Some(2.0) => libm::log2(value),
        Some(10.0) => libm::log10(value),
        Some(base) => libm::log(value) / libm::log(base),
    };
    give(stack, result)
}

fn random(stack: Stack) -> Returns {
    let (low, high) = match stack.top() {
        0 => return give(stack, stack.host().random().fraction()),
        1 => (1.0, number(stack, 1)?.floor()),
        _ => (number(stack, 1)?.floor(), number(stack, 2)?.floor()),
    };
    if !(low <= high && low > -EXACT && high < EXACT) {
        return Err(format!("math.random has no whole number to pick from {low} to {high}").into());
    }
    let offset = stack.host().random().below((high as i64 - low as i64) as u64 + 1);
    give(stack, (low as i64 + offset as i64) as f64)
}
