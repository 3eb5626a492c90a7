//! The disassembler, whose output assembles back to the same words.
//!
//! Images do not distinguish code from data, so a heuristic classifies each word. It affects only
//! readability. Every word reachable from the entry point is code. Any other word is data if an
//! instruction loads or stores it, or if it decodes to an illegal instruction or a NOP.

use std::collections::BTreeMap;
use std::fmt::Write;

use lc3_interp::{Addr, Block, Conditions, Image, Instruction, Symbols};
use rustc_hash::FxHashSet;

use crate::asm::{LabelReference, Statement, StatementKind, is_label, pc_offset_mut};
use crate::text::escape_controls;

/// The minimum number of characters that are shown as a `.STRINGZ`.
const MIN_STRING_LENGTH: usize = 2;

/// Returns `word`, located at `addr`, as assembly language. Its target is a label if `symbols` has
/// one, and otherwise an offset.
pub fn disassemble_instruction(addr: Addr, word: u16, symbols: &Symbols) -> String {
    escape_controls(&decode_instruction(addr, word, |target| symbols.name(target)).to_string())
        .into_owned()
}

/// Returns `image` as assembly language, with the labels in `symbols` and generated labels for
/// other targets.
pub fn disassemble(image: &Image, symbols: &Symbols) -> String {
    let code = find_code(image);
    let labels = choose_labels(image, symbols, &code);
    let listing = Listing { code, labels };
    let mut text = String::new();
    for block in &image.blocks {
        listing.write_block(&mut text, block);
    }
    text
}

struct Listing {
    code: BTreeMap<Addr, Instruction>,
    /// The labels at each address inside the image. Names are unique.
    labels: BTreeMap<Addr, Vec<String>>,
}

impl Listing {
    fn write_block(&self, text: &mut String, block: &Block) {
        let separator = if text.is_empty() { "" } else { "\n" };
        _ = writeln!(text, "{separator}{}", Statement::from(StatementKind::Orig(block.origin)));
        let mut index = 0;
        while let Some(&word) = block.words.get(index) {
            let addr = block.origin.offset(index as i16);
            for label in self.labels.get(&addr).into_iter().flatten() {
                _ = writeln!(text, "{}", StatementKind::Label(label.clone()));
            }
            for kind in self.decode_statements(addr, &block.words[index..]) {
                let (statement, at) = (Statement::from(kind), block.origin.offset(index as i16));
                let encoding = if self.code.contains_key(&at) {
                    format!("  x{word:04X}")
                } else {
                    String::new()
                };
                _ = writeln!(text, "{:39} ; {at}{encoding}", statement.to_string());
                index += statement.size();
            }
        }
        _ = writeln!(text, "{}", Statement::from(StatementKind::End));
    }

    /// Returns the instruction at `addr`, or the data from `addr` up to the next label or
    /// instruction. `words` starts at `addr`.
    fn decode_statements(&self, addr: Addr, words: &[u16]) -> Vec<StatementKind> {
        if self.code.contains_key(&addr) {
            return vec![decode_instruction(addr, words[0], |target| self.find_label(target))];
        }
        let continues_data =
            |addr: &Addr| !self.labels.contains_key(addr) && !self.code.contains_key(addr);
        let length = 1 + addr.onward().take(words.len()).skip(1).take_while(continues_data).count();
        self.decode_data(&words[..length])
    }

    fn decode_data(&self, mut words: &[u16]) -> Vec<StatementKind> {
        let mut kinds = Vec::new();
        while let Some(&first) = words.first() {
            let zeros = words.iter().take(u16::MAX.into()).take_while(|&&word| word == 0).count();
            let characters =
                words.iter().take_while(|&&word| StatementKind::is_printable(word)).count();
            let word_count = if zeros > 1 {
                kinds.push(StatementKind::Block { count: zeros as u16, fill: 0 });
                zeros
            } else if characters >= MIN_STRING_LENGTH && words.get(characters) == Some(&0) {
                kinds.push(StatementKind::Stringz(words[..characters].to_vec()));
                characters + 1
            } else if let Some(label) =
                self.find_label(Addr(first)).filter(|_| Addr(first) >= Addr::SYSTEM)
            {
                kinds.push(StatementKind::Address(LabelReference::new(label)));
                1
            } else {
                let count = characters.max(1);
                kinds.extend(words[..count].iter().copied().map(StatementKind::Fill));
                count
            };
            words = &words[word_count..];
        }
        kinds
    }

    fn find_label(&self, addr: Addr) -> Option<&str> {
        self.labels.get(&addr).map(|names| names[0].as_str())
    }
}

fn decode_instruction<'a>(
    addr: Addr,
    word: u16,
    label: impl Fn(Addr) -> Option<&'a str>,
) -> StatementKind {
    let instruction = Instruction::decode(word);
    match compute_target(addr, instruction).filter(|_| word != 0).and_then(label) {
        Some(label) => StatementKind::Relative(instruction, LabelReference::new(label)),
        None => StatementKind::Instruction(instruction),
    }
}

fn compute_target(addr: Addr, mut instruction: Instruction) -> Option<Addr> {
    pc_offset_mut(&mut instruction).map(|(&mut offset, _)| addr.next().offset(offset))
}

/// Returns the words of `image` that are probably instructions, by address.
fn find_code(image: &Image) -> BTreeMap<Addr, Instruction> {
    use Instruction::*;
    let cells = image.blocks.iter().flat_map(Block::cells);
    let decoded = cells.map(|(addr, word)| (addr, Instruction::decode(word)));
    let is_plausible =
        |instruction| !matches!(instruction, Illegal { .. } | Br { on: Conditions::NONE, .. });
    let mut unreached: BTreeMap<_, _> =
        decoded.filter(|&(addr, i)| addr >= Addr::SYSTEM && is_plausible(i)).collect();
    let mut code = BTreeMap::new();
    let mut worklist = vec![image.entry()];
    while let Some(addr) = worklist.pop() {
        let Some(instruction) = unreached.remove(&addr) else { continue };
        code.insert(addr, instruction);
        worklist.extend(
            compute_target(addr, instruction)
                .filter(|_| matches!(instruction, Br { .. } | Jsr { .. })),
        );
        let halts = instruction == Trap { vector: lc3_interp::Trap::Halt.vector() };
        if !halts && !matches!(instruction, Br { on: Conditions::NZP, .. } | Jmp { .. } | Rti) {
            worklist.push(addr.next());
        }
    }
    let accesses = code
        .iter()
        .chain(&unreached)
        .filter(|(_, i)| matches!(i, Ld { .. } | Ldi { .. } | St { .. } | Sti { .. }));
    let data: FxHashSet<_> =
        accesses.filter_map(|(&addr, &instruction)| compute_target(addr, instruction)).collect();
    code.extend(unreached.into_iter().filter(|(addr, _)| !data.contains(addr)));
    code
}

/// Returns the labels of `symbols` that are valid in assembly, and a generated label such as
/// `L3005` for every other target of `code`.
fn choose_labels(
    image: &Image,
    symbols: &Symbols,
    code: &BTreeMap<Addr, Instruction>,
) -> BTreeMap<Addr, Vec<String>> {
    let loaded: FxHashSet<_> =
        image.blocks.iter().flat_map(Block::cells).map(|(addr, _)| addr).collect();
    let known = symbols
        .iter()
        .filter(|&(name, _)| is_label(name))
        .map(|(name, addr)| (name.to_owned(), addr));
    let targets = code.iter().filter_map(|(&addr, &instruction)| compute_target(addr, instruction));
    let generated = targets
        .filter(|&addr| !symbols.name(addr).is_some_and(is_label))
        .map(|addr| (format!("L{:04X}", addr.0), addr));
    let mut used_names = FxHashSet::default();
    let mut labels = BTreeMap::<_, Vec<_>>::new();
    for (name, addr) in known.chain(generated) {
        if loaded.contains(&addr) && used_names.insert(name.clone()) {
            labels.entry(addr).or_default().push(name);
        }
    }
    labels
}
