//! Deep recursions in which each frame passes the address of a local down a fixed number of levels.
//!
//! Every frame updates the locals of the `level_count` frames above it, before and after its
//! recursive call, so the result is wrong if the pager releases a frame too early. The frames often
//! exceed memory, so the run overflows if the pager does not release them at all.

use crate::generate::Rng;

/// The maximum depth of a recursion whose frames may all stay pinned.
const MAX_PINNED_FRAMES: u16 = 40;
/// The distance between the frames that replace the anchor with their own local.
const ANCHOR_PERIOD: u16 = 7;

/// A cycle of mutually recursive functions.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Relay {
    pub(super) frame_count: u16,
    /// The number of levels that each address is passed down.
    level_count: usize,
    /// The keyword of the parameter mode, or `None` if the parameters are pointers.
    mode: Option<&'static str>,
    /// Whether one more address, the anchor, is passed on in a way that the compiler cannot bound.
    has_anchor: bool,
    functions: Vec<RelayFunction>,
}

#[derive(Clone, Debug, PartialEq)]
struct RelayFunction {
    /// The size of the array that contains the local.
    array_length: u8,
    /// Whether the next function is called through a pointer.
    is_indirect: bool,
    forwarding: Forwarding,
    /// The depth of a recursion before the next function that only forwards the addresses.
    detour_depth: u8,
}

/// How a pointer parameter becomes an argument of the next call.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Forwarding {
    Direct,
    /// As the result of another function.
    Returned,
    /// Through a local variable in which another function stores it.
    Stored,
}

impl Relay {
    /// Returns a random relay. It uses parameter modes only if `allows_modes`.
    pub(super) fn generate(rng: &mut Rng, allows_modes: bool) -> Self {
        let has_anchor = rng.random_chance(20);
        // An indirect call may run any function whose address is taken, which may capture.
        let has_indirect_calls = rng.random_chance(25);
        let max_frames = if has_anchor || has_indirect_calls { MAX_PINNED_FRAMES } else { 6000 };
        let generate_function = |rng: &mut Rng| RelayFunction {
            array_length: rng.random_log_uniform(1..=40) as u8,
            is_indirect: has_indirect_calls && rng.bool(),
            detour_depth: rng.choose(&[0, 0, 0, 1, 3]),
            forwarding: rng.choose(&[Forwarding::Direct, Forwarding::Returned, Forwarding::Stored]),
        };
        Self {
            frame_count: rng.random_log_uniform(20..=max_frames.into()) as u16,
            level_count: rng.random_log_uniform(1..=9) as usize,
            mode: (allows_modes && rng.bool())
                .then(|| rng.choose(&["by_reference", "by_value_result"])),
            has_anchor,
            functions: (0..rng.u8(1..=3)).map(|_| generate_function(rng)).collect(),
        }
    }

    /// Returns the result of the outermost function, if the innermost returns `bottom`.
    pub(super) fn evaluate(&self, bottom: u16) -> u16 {
        // The frame whose parameter is `frames` owns `cells[frames]` and `anchors[frames]`.
        let mut cells: Vec<u16> = (0..=self.frame_count + self.level_count as u16).collect();
        let mut anchors = vec![0; cells.len()];
        for frames in (1..=self.frame_count).rev() {
            let targets = &mut cells[usize::from(frames) + 1..][..self.level_count];
            (1..).zip(targets).for_each(|(level, cell)| *cell = cell.wrapping_add(frames ^ level));
            let owner = (frames + 1).next_multiple_of(ANCHOR_PERIOD);
            if self.has_anchor && owner <= self.frame_count {
                anchors[usize::from(owner)] += 1;
            }
        }
        (1..=usize::from(self.frame_count)).fold(bottom, |below, frames| {
            cells[frames + 1..][..self.level_count].iter_mut().for_each(|cell| *cell ^= below);
            below.wrapping_mul(3).wrapping_add(cells[frames]).wrapping_add(anchors[frames])
        })
    }

    /// Returns the C definitions, of which the last is `int NAME(int (*callee)(int), int depth)`.
    pub(super) fn format_definitions(&self, name: &str) -> String {
        let levels = 1..=self.level_count;
        let format_parameter = |level| match self.mode {
            Some(mode) => format!(", {mode} unsigned p{level}"),
            None => format!(", unsigned *p{level}"),
        };
        let parameters: String = levels.clone().map(format_parameter).collect();
        let anchor = if self.has_anchor { ", unsigned *anchor" } else { "" };
        let list = format!("int frames, int (*callee)(int), int depth{parameters}{anchor}");
        let parameters = format!("({list})");
        let mut text = String::new();
        for (index, function) in self.functions.iter().enumerate() {
            text += &format!("unsigned {name}_{index}{parameters};\n");
            if function.is_indirect {
                let next = (index + 1) % self.functions.len();
                text += &format!("unsigned {name}_{next}{parameters};\n");
                text += &format!(
                    "unsigned (*volatile {name}_next{index}){parameters} = {name}_{next};\n"
                );
            }
        }
        for index in 0..self.functions.len() {
            text += &self.format_detour(name, index, &list);
            text += &format!(
                "unsigned {name}_{index}{parameters} {{\n{}}}\n",
                self.format_body(name, index)
            );
        }
        let address_of = if self.mode.is_some() { "" } else { "&" };
        let cells: String = levels.map(|level| format!(", {address_of}cells[{level}]")).collect();
        let (frame_count, length) = (self.frame_count, self.level_count + 1);
        let anchor = if self.has_anchor { ", cells" } else { "" };
        text + &format!(
            "int {name}(int (*callee)(int), int depth) {{\n    unsigned cells[{length}] = {{0}};\n    \
             return {name}_0({frame_count}, callee, depth{cells}{anchor});\n}}\n"
        )
    }

    /// Returns the expression for the function after the one at `index` in the relay `name`.
    fn format_next(&self, name: &str, index: usize) -> String {
        match self.functions[index].is_indirect {
            true => format!("{name}_next{index}"),
            false => format!("{name}_{}", (index + 1) % self.functions.len()),
        }
    }

    /// Returns the definition of the detour after the function at `index`, if it has one. The
    /// detour takes its depth and then `parameters`, and returns the next function's result.
    fn format_detour(&self, name: &str, index: usize, parameters: &str) -> String {
        let detour_depth = self.functions[index].detour_depth;
        if detour_depth == 0 {
            return String::new();
        }
        let pointers: String = (1..=self.level_count).map(|level| format!(", p{level}")).collect();
        let anchor = if self.has_anchor { ", anchor" } else { "" };
        let arguments = format!("frames, callee, depth{pointers}{anchor}");
        let (detour, next) = (format!("{name}_detour{index}"), self.format_next(name, index));
        format!(
            "unsigned {detour}(int count, {parameters}) {{\n    \
             if (count) return {detour}(count - 1, {arguments}) + 1;\n    \
             return {next}({arguments}) - {detour_depth};\n}}\n"
        )
    }

    /// Returns the body of the function at `index` in the relay `name`.
    fn format_body(&self, name: &str, index: usize) -> String {
        let RelayFunction { array_length, forwarding, detour_depth, .. } = self.functions[index];
        let (star, address_of) = if self.mode.is_some() { ("", "") } else { ("*", "&") };
        let cell = format!("array[{}]", array_length - 1);
        let mut lines = vec![
            "if (!frames) return callee(depth);".to_owned(),
            format!("unsigned array[{array_length}], count = 0;"),
            format!("{cell} = frames;"),
        ];
        let mut arguments = format!("frames - 1, callee, depth, {address_of}{cell}");
        for level in 1..=self.level_count {
            lines.push(format!("{star}p{level} += frames ^ {level};"));
            arguments += &match forwarding {
                _ if level == self.level_count => continue,
                Forwarding::Returned if self.mode.is_none() => {
                    format!(", return_pointer(p{level})")
                }
                Forwarding::Stored if self.mode.is_none() => {
                    lines.push(format!("unsigned *q{level};"));
                    lines.push(format!("store_pointer(&q{level}, p{level});"));
                    format!(", q{level}")
                }
                _ => format!(", p{level}"),
            };
        }
        if self.has_anchor {
            lines.push("++*anchor;".to_owned());
            arguments += &format!(", frames % {ANCHOR_PERIOD} ? anchor : &count");
        }
        lines.push(match detour_depth {
            0 => format!("unsigned below = {}({arguments});", self.format_next(name, index)),
            _ => format!("unsigned below = {name}_detour{index}({detour_depth}, {arguments});"),
        });
        lines.extend((1..=self.level_count).map(|level| format!("{star}p{level} ^= below;")));
        lines.push(format!("return below * 3 + {cell} + count;"));
        lines.iter().map(|line| format!("    {line}\n")).collect()
    }
}
