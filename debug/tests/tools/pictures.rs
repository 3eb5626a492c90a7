//! Parses the SVG diagrams, and checks that nothing in them overlaps.

use lc3_debug::{CallTree, ProgramIndex};
use lc3_frontend::abi::Convention;
use lc3_frontend::program::{Program, Setup};
use lc3_interp::BufferConsole;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::debugger::run_script;
use crate::variables::build_under_each_scheme;
use crate::{build_deep_recursion, build_options, load_program};

/// The left, top, right and bottom edges of a shape.
type Bounds = [f32; 4];

/// The advance width and half the height of a character of the 13-pixel monospaced font.
const CHARACTER_WIDTH: f32 = 7.83;
const HALF_LINE_HEIGHT: f32 = 7.0;

#[derive(Default)]
struct Diagram {
    texts: Vec<(String, Bounds)>,
    rectangles: Vec<Bounds>,
    /// The segments of all lines, each with a thickness of two pixels.
    segments: Vec<Bounds>,
    arrowhead_count: usize,
}

fn get_attribute(element: &BytesStart, name: &str) -> String {
    element.try_get_attribute(name).unwrap().map_or_default(|it| it.value.to_string())
}

fn parse_diagram(svg: &str) -> Diagram {
    let (mut reader, mut diagram) = (Reader::from_str(svg), Diagram::default());
    loop {
        let element = match reader.read_event().unwrap() {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return diagram,
            _ => continue,
        };
        let [x, y, width, height] = ["x", "y", "width", "height"]
            .map(|name| get_attribute(&element, name).parse::<f32>().unwrap_or(f32::NAN));
        match element.name().as_ref() {
            "text" => {
                let raw = reader.read_text(element.name()).unwrap();
                let text = quick_xml::escape::unescape(&raw).unwrap().into_owned();
                let (width, middle) = (text.chars().count() as f32 * CHARACTER_WIDTH, y - 4.0);
                let left = if get_attribute(&element, "text-anchor") == "middle" {
                    x - width / 2.0
                } else {
                    x
                };
                diagram.texts.push((
                    text,
                    [left, middle - HALF_LINE_HEIGHT, left + width, middle + HALF_LINE_HEIGHT],
                ));
            }
            "rect" if !x.is_nan() => diagram.rectangles.push([x, y, x + width, y + height]),
            "polygon" => diagram.arrowhead_count += 1,
            "polyline" => {
                let points = get_attribute(&element, "points");
                let numbers: Vec<f32> =
                    points.split([' ', ',']).map(|it| it.parse().unwrap()).collect();
                diagram.segments.extend(numbers.array_windows().step_by(2).map(
                    |&[x0, y0, x1, y1]| {
                        [x0.min(x1) - 1.0, y0.min(y1) - 1.0, x0.max(x1) + 1.0, y0.max(y1) + 1.0]
                    },
                ));
            }
            _ => {}
        }
    }
}

/// Returns the longer side of the intersection of `a` and `b`, or zero if they are disjoint.
fn measure_overlap(a: &Bounds, b: &Bounds) -> f32 {
    let (width, height) = (a[2].min(b[2]) - a[0].max(b[0]), a[3].min(b[3]) - a[1].max(b[1]));
    if width > 0.0 && height > 0.0 { width.max(height) } else { 0.0 }
}

/// Asserts that no two of `shapes` overlap by more than `tolerance` pixels.
fn assert_disjoint(shapes: &[Bounds], tolerance: f32) {
    for (index, a) in shapes.iter().enumerate() {
        for b in &shapes[..index] {
            assert!(measure_overlap(a, b) <= tolerance, "{a:?} overlaps {b:?}");
        }
    }
}

impl Diagram {
    fn assert_text_is_clear(&self) {
        assert_disjoint(&self.texts.iter().map(|(_, bounds)| *bounds).collect::<Vec<_>>(), 0.0);
        assert_disjoint(&self.rectangles, 0.0);
        for (text, bounds) in &self.texts {
            assert!(
                self.segments.iter().all(|it| measure_overlap(it, bounds) == 0.0),
                "a line crosses {text}"
            );
            let fits = |it: &Bounds| {
                measure_overlap(it, bounds) == 0.0 || it[0] < bounds[0] && bounds[2] < it[2]
            };
            assert!(self.rectangles.iter().all(fits), "{text} is wider than its box");
        }
    }

    fn contains_text(&self, expected: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.contains(expected))
    }
}

/// Runs `script`, and returns the diagram of the stack after checking it against the text form.
fn draw_stack(program: &Program, script: &str) -> Diagram {
    let transcript = run_script(program, &format!("{script}; stack; stack s.svg")).0;
    let (text, svg) = transcript.split_once("> stack s.svg\n").unwrap();
    let diagram = parse_diagram(svg);
    diagram.assert_text_is_clear();
    // Two lines may cross or meet, but not run along each other.
    assert_disjoint(&diagram.segments, 2.0);
    assert!(diagram.arrowhead_count > text.matches(" -> ").count(), "{text}");
    diagram
}

#[test]
fn stack_picture_has_no_overlap_under_each_scheme() {
    for program in build_under_each_scheme("probes.c") {
        for stop_count in [1, 7, 14, 18, 21, 24] {
            assert!(
                draw_stack(&program, &format!("b probe; c {stop_count}")).contains_text("#0 probe")
            );
        }
    }
}

#[test]
fn stack_picture_folds_a_paged_recursion() {
    let program = build_deep_recursion(5000, -1, build_options(Convention::Textbook, false));
    let diagram = draw_stack(&program, "tbreak even if n == 0; c");
    assert!(diagram.contains_text("#4 to #4998: even, 2,498 more times; odd, 2,497 more times"));
}

#[test]
fn stack_picture_escapes_markup() {
    let text = "void f(__by_name int b, char *s) {\nreturn;\n}\nint main(void) { int a = 1; f(a < 2 && a, \"</text>\"); }";
    let options = build_options(Convention::Textbook, false);
    let program = Program::build([("<&\u{1}\u{FFFF}>.c", text.as_bytes())], &options).unwrap();
    let diagram = draw_stack(&program, "b f; c");
    assert!(diagram.contains_text("`a < 2 && a`") && diagram.contains_text("\"</text>\""));
    assert!(diagram.texts.iter().all(|(text, _)| !text.contains(['\u{1}', '\u{FFFF}'])));
}

#[test]
fn call_tree_picture_shows_each_call_with_its_result() {
    let program = load_program("fib.c");
    let (index, mut machine) = (ProgramIndex::new(program.clone()), program.boot(Setup::default()));
    let mut tree = CallTree::new(&index, 5).with_runtime_hidden(true);
    machine.run_observed(&mut BufferConsole::default(), u64::MAX, &mut tree);
    let diagram = parse_diagram(&tree.render_svg());
    diagram.assert_text_is_clear();
    let texts: Vec<&str> = diagram.texts.iter().map(|(text, _)| text.as_str()).collect();
    let expected = [
        "main()", "= 0", "fib(n=5)", "= 5", "fib(n=4)", "= 3", "fib(n=3)", "= 2", "fib(n=2)",
        "= 1", "+2 calls",
    ];
    assert!(texts.starts_with(&expected), "{texts:?}");
    assert_eq!((diagram.rectangles.len(), diagram.segments.len()), (17, 16));
}
