//! A minimal SVG writer for the diagrams.
//!
//! All text is monospaced, so its width is known without font metrics. Styles are presentation
//! attributes, because slide editors often ignore style sheets.

use std::fmt::Write;

use lc3_frontend::text::escape_controls;

/// An upper bound on the advance width of an ASCII character, in pixels.
pub(crate) const CHARACTER_WIDTH: i32 = 8;
const FONT_SIZE: i32 = 13;
/// The distance from the middle of a line of text to its baseline.
const BASELINE_OFFSET: i32 = 4;
/// The blank space around a diagram.
const MARGIN: i32 = 12;

pub(crate) const TEXT_COLOR: &str = "#1f2328";
pub(crate) const MUTED_COLOR: &str = "#656d76";

/// The position of a point, in pixels from the left and from the top.
pub(crate) type Point = (i32, i32);

/// Returns an upper bound on the width of `text` in pixels.
pub(crate) fn measure_text(text: &str) -> i32 {
    let columns =
        escape_controls(text).chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum::<i32>();
    columns * CHARACTER_WIDTH
}

/// The elements of a diagram, in painting order.
#[derive(Default)]
pub(crate) struct Canvas(String);

impl Canvas {
    /// Draws `text` in `color`, with the middle of its left edge at `(x, y)`.
    pub fn draw_text(&mut self, (x, y): Point, text: &str, color: &str) {
        self.draw_anchored_text((x, y), "start", text, color);
    }

    /// Draws `text` in `color`, centered on `center`.
    pub fn draw_centered_text(&mut self, center: Point, text: &str, color: &str) {
        self.draw_anchored_text(center, "middle", text, color);
    }

    fn draw_anchored_text(&mut self, (x, y): Point, anchor: &str, text: &str, color: &str) {
        // XML has no representation for these two characters.
        let text = escape_controls(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
        let (y, text) = (y + BASELINE_OFFSET, quick_xml::escape::partial_escape(text));
        _ = writeln!(
            self.0,
            r#"<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{color}">{text}</text>"#
        );
    }

    /// Draws a rectangle with its top left corner at `(x, y)`.
    pub fn draw_rectangle(
        &mut self,
        (x, y): Point,
        (width, height): (i32, i32),
        fill: &str,
        stroke: &str,
    ) {
        _ = writeln!(
            self.0,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}" stroke="{stroke}"/>"#
        );
    }

    /// Draws a line through `points`. `dashes` is the value of `stroke-dasharray`.
    pub fn draw_line(&mut self, points: &[Point], color: &str, width: f32, dashes: &str) {
        _ = writeln!(
            self.0,
            r#"<polyline points="{}" fill="none" stroke="{color}" stroke-width="{width}" stroke-dasharray="{dashes}"/>"#,
            format_points(points)
        );
    }

    /// Draws a filled polygon with the corners `points`.
    pub fn draw_polygon(&mut self, points: &[Point], color: &str) {
        _ = writeln!(self.0, r#"<polygon points="{}" fill="{color}"/>"#, format_points(points));
    }

    /// Returns the document, whose drawing extends from the origin to `(width, height)`.
    pub fn into_document(self, (width, height): (i32, i32)) -> String {
        let (width, height) = (width + 2 * MARGIN, height + 2 * MARGIN);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<rect width="{width}" height="{height}" fill="white"/>
<g transform="translate({MARGIN} {MARGIN})" font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="{FONT_SIZE}" xml:space="preserve">
{}</g>
</svg>
"#,
            self.0
        )
    }
}

fn format_points(points: &[Point]) -> String {
    points.iter().map(|(x, y)| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
}
