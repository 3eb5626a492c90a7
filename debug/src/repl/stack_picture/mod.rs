//! Draws the stack as an SVG diagram.
//!
//! As in the textbooks, the stack grows up the page: the innermost record is at the top, and
//! addresses increase downward. The tables of static data are above it, in the same column. Each
//! kind of link has its own color and dash pattern.

mod routing;

use self::routing::{Routing, route_arrows};
use super::records::{format_fold, format_pointers, format_slot_label};
use crate::session::{FrameSlot, Link, LinkKind, SlotKind, StackSection};
use crate::svg::{CHARACTER_WIDTH, Canvas, MUTED_COLOR, Point, TEXT_COLOR, measure_text};

const ROW_HEIGHT: i32 = 22;
const PADDING: i32 = CHARACTER_WIDTH;
/// The space between two sections.
const SECTION_GAP: i32 = 10;
const PORT_SPACING: i32 = 11;
const LANE_SPACING: i32 = 12;
/// The distance from the column to the first lane.
const FIRST_LANE: i32 = 24;
const ARROWHEAD_LENGTH: i32 = 9;
const ARROWHEAD_HALF_WIDTH: i32 = 4;

const BORDER_COLOR: &str = "#8c959f";

/// The appearance of one kind of link.
struct ArrowStyle {
    legend: &'static str,
    color: &'static str,
    dashes: &'static str,
    /// The side of the column: 0 for the left, 1 for the right.
    side: usize,
}

fn get_arrow_style(kind: LinkKind) -> ArrowStyle {
    let (legend, color, dashes, side) = match kind {
        LinkKind::Dynamic => ("dynamic link", "#0969da", "none", 0),
        LinkKind::Static => ("static link", "#cf222e", "7 3", 1),
        LinkKind::Display => ("display entry", "#1a7f37", "10 3 2 3", 1),
        LinkKind::Binding => ("binding", "#8250df", "4 2", 1),
        LinkKind::Address => ("address", "#9a6700", "2 2", 0),
    };
    ArrowStyle { legend, color, dashes, side }
}

/// One row of the column.
enum Row<'a> {
    /// The text and the fill color of a section's first row.
    Title(String, &'static str),
    /// A slot, and the texts of its address, label, value and pointers.
    Slot(&'a FrameSlot, [String; 4]),
}

/// The column's rows, and the index of the section to which each belongs.
struct Column<'a> {
    sections: &'a [StackSection],
    rows: Vec<(usize, Row<'a>)>,
}

impl<'a> Column<'a> {
    fn new(sections: &'a [StackSection]) -> Self {
        let mut rows = Vec::new();
        for (position, section) in sections.iter().enumerate() {
            let (title, fill, slots) = match section {
                StackSection::Table(title, slots) => (title.clone(), "#dafbe1", &slots[..]),
                StackSection::Record(frame, slots) => {
                    (format!("#{} {frame}", frame.number), "#ddf4ff", &slots[..])
                }
                StackSection::Folded { frame_numbers, counts } => {
                    (format_fold(frame_numbers, counts), "#f6f8fa", &[][..])
                }
            };
            rows.push((position, Row::Title(title, fill)));
            rows.extend(slots.iter().rev().map(|slot| {
                let pointers = format_pointers(slot).trim_start().to_owned();
                (
                    position,
                    Row::Slot(
                        slot,
                        [
                            slot.address.to_string(),
                            format_slot_label(slot),
                            slot.value.clone(),
                            pointers,
                        ],
                    ),
                )
            }));
        }
        Self { sections, rows }
    }

    /// Iterates over the slots of the sections that satisfy `predicate`, with their row indices.
    fn slots_in(
        &self,
        predicate: impl Fn(&StackSection) -> bool,
    ) -> impl Iterator<Item = (usize, &'a FrameSlot)> {
        self.rows.iter().enumerate().filter_map(move |(row, (section, contents))| match contents {
            Row::Slot(slot, _) if predicate(&self.sections[*section]) => Some((row, *slot)),
            _ => None,
        })
    }

    /// Returns the row to which `link` points, or `None` if the picture does not show its target.
    fn find_target_row(&self, link: &Link) -> Option<usize> {
        let Some(owner) = &link.owner else {
            let mut slots = self.slots_in(|section| matches!(section, StackSection::Table(..)));
            return slots.find(|(_, slot)| slot.contains(link.address)).map(|(row, _)| row);
        };
        let has_owner = |section: &StackSection| match section {
            StackSection::Table(..) => false,
            StackSection::Record(frame, _) => frame.number == owner.frame_number,
            StackSection::Folded { frame_numbers, .. } => {
                frame_numbers.contains(&owner.frame_number)
            }
        };
        // The frame pointer of a record without locals points just past the record.
        let measure_distance = |slot: &FrameSlot| {
            if slot.contains(link.address) { 0 } else { slot.address.0.abs_diff(link.address.0) }
        };
        let nearest = self.slots_in(has_owner).min_by_key(|(_, slot)| measure_distance(slot));
        let find_title =
            || self.rows.iter().position(|&(section, _)| has_owner(&self.sections[section]));
        nearest.map(|(row, _)| row).or_else(find_title)
    }

    /// Returns the kind, source row and target row of each arrow on `side`.
    fn list_arrows(&self, side: usize) -> (Vec<LinkKind>, Vec<[usize; 2]>) {
        let arrows = self.slots_in(|_| true).filter_map(|(row, slot)| {
            let link = slot.link.as_ref().filter(|link| get_arrow_style(link.kind).side == side)?;
            Some((link.kind, [row, self.find_target_row(link).filter(|&target| target != row)?]))
        });
        arrows.unzip()
    }

    /// Returns the width of each cell of a slot.
    fn measure_cells(&self) -> [i32; 4] {
        let (mut widths, mut title_width) = ([0; 4], 0);
        for (_, row) in &self.rows {
            match row {
                Row::Title(text, _) => {
                    title_width = title_width.max(measure_text(text) + 2 * PADDING)
                }
                Row::Slot(_, texts) => {
                    for (width, text) in
                        widths.iter_mut().zip(texts).filter(|(_, text)| !text.is_empty())
                    {
                        *width = (measure_text(text) + 2 * PADDING).max(*width);
                    }
                }
            }
        }
        widths[2] += (title_width - widths.iter().sum::<i32>()).max(0);
        widths
    }

    /// Returns the top and the height of each row, which is tall enough for its ports in
    /// `routings`.
    fn lay_out_rows(&self, routings: &[Routing; 2]) -> Vec<(i32, i32)> {
        let mut bottom = -SECTION_GAP;
        let lay_out_row = |(row, (_, contents)): (usize, &(usize, Row))| {
            let counts = routings.iter().filter_map(|routing| routing.port_counts.get(&row));
            let height =
                ROW_HEIGHT.max(counts.max().map_or(0, |&count| count as i32) * PORT_SPACING);
            let top = bottom + if let Row::Title(..) = contents { SECTION_GAP } else { 0 };
            bottom = top + height;
            (top, height)
        };
        self.rows.iter().enumerate().map(lay_out_row).collect()
    }
}

/// Returns the SVG document that shows `sections`.
pub(super) fn render_stack_picture(sections: &[StackSection]) -> String {
    let column = Column::new(sections);
    let arrows = [0, 1].map(|side| column.list_arrows(side));
    let routings = arrows.each_ref().map(|(_, rows)| route_arrows(rows));
    let (widths, extents) = (column.measure_cells(), column.lay_out_rows(&routings));
    let [left_margin, right_margin] = routings.each_ref().map(|routing| match routing.lane_count {
        0 => 0,
        count => FIRST_LANE + LANE_SPACING * (count as i32 - 1),
    });
    let edges = [left_margin, left_margin + widths.iter().sum::<i32>()];

    let mut canvas = Canvas::default();
    for ((_, row), &(top, height)) in column.rows.iter().zip(&extents) {
        draw_row(&mut canvas, row, (edges[0], top), widths, height);
    }
    for (side, ((kinds, rows), routing)) in arrows.iter().zip(&routings).enumerate() {
        for ((&kind, rows), route) in kinds.iter().zip(rows).zip(&routing.routes) {
            let [source, target] = [0, 1].map(|end| {
                let ((top, height), count) =
                    (extents[rows[end]], routing.port_counts[&rows[end]] as i32);
                top + height / 2 + PORT_SPACING * (2 * route.ports[end] as i32 + 1 - count) / 2
            });
            let (edge, direction) = (edges[side], [-1, 1][side]);
            let lane = edge + direction * (FIRST_LANE + LANE_SPACING * route.lane as i32);
            draw_arrow(
                &mut canvas,
                &[(edge, source), (lane, source), (lane, target), (edge, target)],
                kind,
            );
        }
    }
    let mut kinds: Vec<LinkKind> = arrows.iter().flat_map(|(kinds, _)| kinds).copied().collect();
    kinds.sort();
    kinds.dedup();
    let bottom = extents.last().map_or(0, |(top, height)| top + height);
    let (legend_right, legend_bottom) = draw_legend(&mut canvas, (edges[0], bottom), &kinds);
    canvas.into_document((legend_right.max(edges[1] + right_margin), legend_bottom))
}

fn draw_row(canvas: &mut Canvas, row: &Row, (left, top): Point, widths: [i32; 4], height: i32) {
    let (size, middle) = ((widths.iter().sum(), height), top + height / 2);
    let (slot, texts) = match row {
        Row::Title(text, fill) => {
            canvas.draw_rectangle((left, top), size, fill, BORDER_COLOR);
            return canvas.draw_text((left + PADDING, middle), text, TEXT_COLOR);
        }
        Row::Slot(slot, texts) => (slot, texts),
    };
    canvas.draw_rectangle((left, top), size, "white", BORDER_COLOR);
    let is_unused = matches!(slot.kind, SlotKind::Unused(_) | SlotKind::Temporary);
    let color = if is_unused { MUTED_COLOR } else { TEXT_COLOR };
    let mut x = left;
    for ((text, width), color) in
        texts.iter().zip(widths).zip([MUTED_COLOR, color, color, MUTED_COLOR])
    {
        if !text.is_empty() {
            canvas.draw_text((x + PADDING, middle), text, color);
        }
        x += width;
    }
    let divider = left + widths[0] + widths[1];
    canvas.draw_line(&[(divider, top), (divider, top + height)], BORDER_COLOR, 1.0, "none");
}

/// Draws an arrow for a link of `kind` through `points`, whose last segment is horizontal.
fn draw_arrow(canvas: &mut Canvas, points: &[Point], kind: LinkKind) {
    let ArrowStyle { color, dashes, .. } = get_arrow_style(kind);
    let [.., (previous_x, _), (x, y)] = *points else { return };
    let neck = x + (previous_x - x).signum() * ARROWHEAD_LENGTH;
    let shaft = [&points[..points.len() - 1], &[(neck, y)]].concat();
    canvas.draw_line(&shaft, color, 1.5, dashes);
    let head = [(x, y), (neck, y - ARROWHEAD_HALF_WIDTH), (neck, y + ARROWHEAD_HALF_WIDTH)];
    canvas.draw_polygon(&head, color);
}

/// Draws a sample arrow for each of `kinds` below the point `(left, top)`. Returns the legend's
/// bottom right corner.
fn draw_legend(canvas: &mut Canvas, (left, top): Point, kinds: &[LinkKind]) -> Point {
    const SAMPLE_LENGTH: i32 = 40;
    let (mut x, middle) = (left, top + SECTION_GAP + ROW_HEIGHT / 2);
    for &kind in kinds {
        let ArrowStyle { legend, color, .. } = get_arrow_style(kind);
        draw_arrow(canvas, &[(x, middle), (x + SAMPLE_LENGTH, middle)], kind);
        canvas.draw_text((x + SAMPLE_LENGTH + PADDING, middle), legend, color);
        x += SAMPLE_LENGTH + measure_text(legend) + 3 * PADDING;
    }
    (x, if kinds.is_empty() { top } else { middle + ROW_HEIGHT / 2 })
}
