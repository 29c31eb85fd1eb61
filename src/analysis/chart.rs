//! Line charts, as SVG and as text for a terminal.

mod svg;
mod text;

pub use svg::svg;

const PALETTE: [&str; 8] = ["#4da3ff", "#ff6b5e", "#4cd48a", "#ffc53d", "#c08bff", "#3fd8e0", "#ff8fc7", "#b5c05a"];

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub label: String,
    pub scale: Scale,
}

#[derive(Clone, Debug, Default)]
pub enum Scale {
    #[default]
    Number,
    /// Shares from 0 to 1.
    Percent,
    /// Seconds, shown as `1:30`.
    Clock,
    /// A value is an index into these.
    Categories(Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub name: String,
    /// `#rrggbb`. Without one, the line takes the next of a palette.
    pub color: Option<String>,
    /// In order of `x`.
    pub points: Vec<Point>,
    /// Each value holds until the next, as a score does.
    pub steps: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// A confidence interval around `y`: low, high.
    pub band: Option<(f64, f64)>,
}

/// The stretch of an axis that is drawn, and the labelled marks on it.
struct Ruler {
    low: f64,
    high: f64,
    marks: Vec<(f64, String)>,
}

impl Chart {
    fn color(&self, line: usize) -> &str {
        self.lines[line].color.as_deref().unwrap_or(PALETTE[line % PALETTE.len()])
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.lines.iter().flat_map(Line::drawable)
    }

    fn x_ruler(&self, marks: usize) -> Ruler {
        Ruler::over(&self.x.scale, self.points().map(|point| point.x), marks, false)
    }

    /// Always includes 0, so that a small difference looks small.
    fn y_ruler(&self, marks: usize) -> Ruler {
        let values = self.points().flat_map(|point| [(point.y, 0.0), point.band.unwrap_or_default()]);
        Ruler::over(&self.y.scale, values.flat_map(<[f64; 2]>::from), marks, true)
    }
}

impl Line {
    fn drawable(&self) -> impl DoubleEndedIterator<Item = &Point> {
        self.points.iter().filter(|point| point.x.is_finite() && point.y.is_finite())
    }
}

impl Ruler {
    /// At most about `marks` marks on round values. With `widen`, both ends are marks.
    fn over(scale: &Scale, values: impl Iterator<Item = f64>, marks: usize, widen: bool) -> Ruler {
        if let Scale::Categories(names) = scale {
            let every = names.len().div_ceil(marks * 2).max(1);
            let marks = names.iter().enumerate().step_by(every).map(|(index, name)| (index as f64, name.clone()));
            return Ruler { low: -0.25, high: names.len() as f64 - 0.75, marks: marks.collect() };
        }
        let range = values.filter(|value| value.is_finite()).map(|value| (value, value));
        let (low, high) = range.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let high = if high > low { high } else { low + 1.0 };
        let step = round_step(scale, (high - low) / marks as f64);
        let (low, high) = if widen { ((low / step).floor() * step, (high / step).ceil() * step) } else { (low, high) };
        let values = (0..=marks + 2).map(|index| ((low / step - 1e-9).ceil() + index as f64) * step);
        let values = values.take_while(|value| *value <= high + step * 1e-9);
        Ruler { low, high, marks: values.map(|value| (value, label(scale, value))).collect() }
    }

    /// 0 at the low end, 1 at the high end.
    fn share(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

fn round_step(scale: &Scale, least: f64) -> f64 {
    let on_a_clock = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0];
    let power = 10f64.powf(least.log10().floor());
    let clock = on_a_clock.into_iter().filter(|_| matches!(scale, Scale::Clock));
    clock.chain([1.0, 2.0, 5.0].map(|digit| digit * power)).find(|step| *step >= least).unwrap_or(power * 10.0)
}

fn label(scale: &Scale, value: f64) -> String {
    // Adding zero turns -0 into 0.
    let tidy = |value: f64| (value * 1e6).round() / 1e6 + 0.0;
    match scale {
        Scale::Percent => format!("{}%", tidy(value * 100.0)),
        Scale::Clock => format!("{}:{:02}", value as u64 / 60, value as u64 % 60),
        _ if value.abs() >= 1e12 => format!("{value:.1e}"),
        _ => tidy(value).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart(name: &str, points: &[(f64, f64)]) -> Chart {
        let points = points.iter().map(|&(x, y)| Point { x, y, band: Some((y - 1.0, y + 1.0)) }).collect();
        Chart { lines: vec![Line { name: name.into(), points, steps: true, color: None }], ..Chart::default() }
    }

    #[test]
    fn marks_fall_on_round_values() {
        let labels = |scale, high, widen| {
            let marks = Ruler::over(&scale, [0.0, high].into_iter(), 6, widen).marks;
            marks.into_iter().map(|mark| mark.1).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(labels(Scale::Number, 7300.0, true), "0 2000 4000 6000 8000");
        assert_eq!(labels(Scale::Percent, 0.3, true), "0% 5% 10% 15% 20% 25% 30%");
        assert_eq!(labels(Scale::Clock, 170.0, false), "0:00 0:30 1:00 1:30 2:00 2:30");
    }

    #[test]
    fn any_values_and_names_make_a_valid_picture() {
        let cases: [&[(f64, f64)]; 4] =
            [&[], &[(1.0, 1.0)], &[(0.0, f64::NAN), (1.0, -5.0)], &[(0.0, -1e308), (1.0, 1e308)]];
        for points in cases {
            let chart = chart("<script>&\u{1b}[2J\n", points);
            let svg = svg(std::slice::from_ref(&chart));
            resvg::usvg::roxmltree::Document::parse(&svg).unwrap();
            assert!(!svg.contains("<script") && !chart.text(60, false).contains('\u{1b}'), "{points:?}");
        }
    }
}
