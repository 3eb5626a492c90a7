//! Draws a call tree as an SVG diagram, with each call centered above its callees.
//!
//! The layout follows Reingold and Tilford: each subtree is laid out by itself, and is then moved
//! as near to its left siblings as their contours allow.

use lc3_frontend::text::pluralize;

use super::CallRecord;
use crate::svg::{CHARACTER_WIDTH, Canvas, MUTED_COLOR, TEXT_COLOR, measure_text};

/// The maximum number of calls that are drawn. Later calls are only counted.
const MAX_DRAWN_CALLS: usize = 1000;

const LINE_HEIGHT: i32 = 16;
const PADDING: i32 = 4;
const NODE_HEIGHT: i32 = 2 * LINE_HEIGHT + 2 * PADDING;
/// The distance between the tops of two levels.
const LEVEL_HEIGHT: i32 = NODE_HEIGHT + 32;
/// The minimum space between two nodes of one level.
const NODE_GAP: i32 = 12;
const RESULT_COLOR: &str = "#1a7f37";

/// The left and right edge of a subtree or a forest at each of its levels.
type Contour = Vec<(i32, i32)>;

struct Node {
    depth: usize,
    /// The call, its result, and the count of the callees that are not drawn.
    texts: [String; 3],
    children: Vec<usize>,
    /// The horizontal center: at first relative to the parent's, and then absolute.
    center: i32,
}

impl Node {
    fn new(call: &CallRecord) -> Self {
        let result = match &call.result {
            Some(result) => format!("= {result}"),
            None if call.has_returned => String::new(),
            None => "did not return".to_owned(),
        };
        let callees = match call.unrecorded_call_count {
            0 => String::new(),
            count => format!("+{}", pluralize(count, "call")),
        };
        let texts = [format!("{}({})", call.subroutine, call.arguments), result, callees];
        Self { depth: call.depth, texts, children: Vec::new(), center: 0 }
    }

    fn measure_half_width(&self) -> i32 {
        self.texts.iter().map(|text| measure_text(text)).fold(0, i32::max) / 2 + CHARACTER_WIDTH
    }
}

/// Lays out the subtrees `roots` side by side, centered on zero, and returns their contour.
fn lay_out_forest(nodes: &mut [Node], roots: &[usize]) -> Contour {
    let mut contour = Contour::new();
    for &root in roots {
        let (half_width, children) =
            (nodes[root].measure_half_width(), nodes[root].children.clone());
        let subtree = [vec![(-half_width, half_width)], lay_out_forest(nodes, &children)].concat();
        let shifts = contour.iter().zip(&subtree).map(|(left, right)| left.1 + NODE_GAP - right.0);
        let shift = shifts.max().unwrap_or(0);
        nodes[root].center = shift;
        for (level, (left, right)) in subtree.into_iter().enumerate() {
            match contour.get_mut(level) {
                Some(edges) => edges.1 = right + shift,
                None => contour.push((left + shift, right + shift)),
            }
        }
    }
    let middle = roots.last().map_or(0, |&last| nodes[last].center / 2);
    roots.iter().for_each(|&root| nodes[root].center -= middle);
    contour.into_iter().map(|(left, right)| (left - middle, right - middle)).collect()
}

/// Returns the SVG document for `calls`, which are in pre-order. `omitted_count` further calls were
/// not recorded.
pub(super) fn render_svg(calls: &[CallRecord], omitted_count: u64) -> String {
    let mut nodes: Vec<Node> = calls.iter().take(MAX_DRAWN_CALLS).map(Node::new).collect();
    let (mut roots, mut path) = (Vec::new(), Vec::<usize>::new());
    for index in 0..nodes.len() {
        path.truncate(nodes[index].depth);
        path.last().map_or(&mut roots, |&parent| &mut nodes[parent].children).push(index);
        path.push(index);
    }
    let contour = lay_out_forest(&mut nodes, &roots);
    let (left, right) =
        contour.iter().fold((0, 0), |(min, max), &(left, right)| (left.min(min), right.max(max)));
    roots.iter().for_each(|&root| nodes[root].center -= left);

    let mut canvas = Canvas::default();
    for index in 0..nodes.len() {
        let Node { center, depth, .. } = nodes[index];
        let top = depth as i32 * LEVEL_HEIGHT;
        for child in std::mem::take(&mut nodes[index].children) {
            nodes[child].center += center;
            let ends = [(center, top + NODE_HEIGHT), (nodes[child].center, top + LEVEL_HEIGHT)];
            canvas.draw_line(&ends, MUTED_COLOR, 1.0, "none");
        }
        draw_node(&mut canvas, &nodes[index], top);
    }
    let (mut width, mut height) = (
        right - left,
        (contour.len() as i32 - 1).max(0) * LEVEL_HEIGHT + NODE_HEIGHT + LINE_HEIGHT,
    );
    let caption = match omitted_count + (calls.len() - nodes.len()) as u64 {
        0 if calls.is_empty() => "no calls".to_owned(),
        0 => return canvas.into_document((width, height)),
        count => format!("... and {}", pluralize(count, "more call")),
    };
    canvas.draw_text((0, height + LINE_HEIGHT), &caption, MUTED_COLOR);
    (width, height) = (width.max(measure_text(&caption)), height + 2 * LINE_HEIGHT);
    canvas.into_document((width, height))
}

fn draw_node(canvas: &mut Canvas, node: &Node, top: i32) {
    let (half_width, [call, result, callees]) = (node.measure_half_width(), &node.texts);
    canvas.draw_rectangle(
        (node.center - half_width, top),
        (2 * half_width, NODE_HEIGHT),
        "#ddf4ff",
        MUTED_COLOR,
    );
    let first_line = top + PADDING + LINE_HEIGHT / 2;
    let lines = [
        (call, if result.is_empty() { top + NODE_HEIGHT / 2 } else { first_line }, TEXT_COLOR),
        (result, first_line + LINE_HEIGHT, RESULT_COLOR),
        (callees, top + NODE_HEIGHT + PADDING + LINE_HEIGHT / 2, MUTED_COLOR),
    ];
    for (text, y, color) in lines.into_iter().filter(|(text, ..)| !text.is_empty()) {
        canvas.draw_centered_text((node.center, y), text, color);
    }
}
