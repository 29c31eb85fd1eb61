//! A picture's size, as people type it.

use std::str::FromStr;

pub const SIDES: std::ops::RangeInclusive<u32> = 64..=4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    /// None: as wide as the field and the scoreboard need.
    pub width: Option<u32>,
    pub height: u32,
}

impl FromStr for Size {
    type Err = String;

    /// `480`, `720p` or `1080x1920`.
    fn from_str(text: &str) -> Result<Size, String> {
        let side = |text: &str| text.parse().ok().filter(|side| SIDES.contains(side));
        let size = || match (text.split_once(['x', 'X', '×']), text.strip_suffix('p')) {
            (Some((width, height)), _) => Some(Size { width: Some(side(width)?), height: side(height)? }),
            (_, Some(height)) => {
                let height = side(height)?;
                Some(Size { width: Some((height * 8).div_ceil(9) * 2).filter(|width| SIDES.contains(width)), height })
            }
            _ => Some(Size { width: None, height: side(text)? }),
        };
        size().ok_or_else(|| {
            let (least, most) = SIDES.into_inner();
            format!("a size is a height (480), 16:9 (720p) or both sides (1080x1920), from {least} to {most} pixels")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_parse_in_each_spelling() {
        for (text, width, height) in
            [("480", None, 480), ("720p", Some(1280), 720), ("480p", Some(854), 480), ("90x160", Some(90), 160)]
        {
            assert_eq!(text.parse(), Ok(Size { width, height }));
        }
        for text in ["", "0", "63", "4097", "x", "100x", "-480", "1e3", "99999999999p"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
