//! Charts as one SVG document.

use super::{Chart, Point};
use crate::model::printable;

const WIDTH: f64 = 960.0;
const HEIGHT: f64 = 440.0;
const LEFT: f64 = 84.0;
const RIGHT: f64 = 740.0;
const TOP: f64 = 60.0;
const BOTTOM: f64 = 376.0;
const LEGEND_ROWS: usize = 16;
/// Lines differ by more than their colour.
const DASHES: [&str; 4] = ["none", "10 3", "3 3", "10 3 3 3"];

/// The charts, one below another.
pub fn svg(charts: &[Chart]) -> String {
    let height = HEIGHT * charts.len().max(1) as f64;
    let panels = charts.iter().enumerate().map(|(index, chart)| {
        format!("<g transform='translate(0 {})'>\n{}\n</g>\n", index as f64 * HEIGHT, panel(chart).join("\n"))
    });
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' viewBox='0 0 {WIDTH} {height}' \
         font-family='system-ui, sans-serif' font-size='13' fill='#b4bccc'>\n\
         <rect width='100%' height='100%' fill='#12151d'/>\n{}</svg>\n",
        panels.collect::<String>()
    )
}

fn panel(chart: &Chart) -> Vec<String> {
    let (across, up) = (chart.x_ruler(8), chart.y_ruler(6));
    let x = |value| LEFT + across.share(value) * (RIGHT - LEFT);
    let y = |value| BOTTOM - up.share(value) * (BOTTOM - TOP);
    let centred = "text-anchor='middle'";
    let mut parts = vec![
        text(LEFT, 34.0, "font-size='18' font-weight='bold' fill='#f2f4f8'", &chart.title),
        text((LEFT + RIGHT) / 2.0, BOTTOM + 46.0, centred, &chart.x.label),
        text(-(TOP + BOTTOM) / 2.0, 24.0, "text-anchor='middle' transform='rotate(-90)'", &chart.y.label),
    ];
    for (value, label) in &up.marks {
        parts.push(format!("<path d='M{LEFT} {:.1}H{RIGHT}' stroke='#2a3040'/>", y(*value)));
        parts.push(text(LEFT - 8.0, y(*value) + 4.0, "text-anchor='end'", label));
    }
    for (value, label) in &across.marks {
        parts.push(format!("<path d='M{:.1} {BOTTOM}v5' stroke='#566079'/>", x(*value)));
        parts.push(text(x(*value), BOTTOM + 22.0, centred, label));
    }
    for (index, line) in chart.lines.iter().enumerate() {
        let color = escape(chart.color(index));
        let at = |point: &Point, value| format!("{:.1},{:.1} ", x(point.x), y(value));
        let highs = line.drawable().filter_map(|point| Some(at(point, point.band?.1)));
        let lows = line.drawable().rev().filter_map(|point| Some(at(point, point.band?.0)));
        let band: String = highs.chain(lows).collect();
        if !band.is_empty() {
            parts.push(format!("<polygon points='{band}' fill='{color}' stroke='{color}' opacity='0.2'/>"));
        }
        let path = line.drawable().enumerate().map(|(index, point)| match index {
            0 => format!("M{}", at(point, point.y)),
            _ if line.steps => format!("H{:.1}V{:.1}", x(point.x), y(point.y)),
            _ => format!("L{}", at(point, point.y)),
        });
        let stroke = format!("fill='none' stroke='{color}' stroke-width='2' stroke-dasharray='{}'", DASHES[index % 4]);
        parts.push(format!(
            "<path d='{}' {stroke}><title>{}</title></path>",
            path.collect::<String>(),
            escape(&line.name)
        ));
        for point in line.drawable().filter(|_| !line.steps && line.points.len() <= 50) {
            parts.push(format!("<circle cx='{:.1}' cy='{:.1}' r='3.5' fill='{color}'/>", x(point.x), y(point.y)));
        }
        let row = TOP + index as f64 * 20.0;
        if index < LEGEND_ROWS {
            parts.push(format!("<path d='M{} {row}h30' {stroke}/>", RIGHT + 18.0));
            parts.push(text(RIGHT + 56.0, row + 4.0, "", &line.name));
        } else if index == LEGEND_ROWS {
            parts.push(text(RIGHT + 56.0, row + 4.0, "", &format!("and {} more", chart.lines.len() - index)));
        }
    }
    parts
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{}</text>", escape(words))
}

fn escape(words: &str) -> String {
    let words = printable(words).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\'', "&apos;")
}
