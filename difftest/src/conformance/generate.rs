//! Generates the operations of a case from a seed and a case number.

use lc3_interp::{Addr, Conditions, Edition, Instruction, Operand, Reg, Trap};

use super::operation::get_sources;
use super::{ConformanceCase, Operation, OperationKind, routines};
use crate::generate::Rng;

/// The maximum number of instructions under test, excluding those that record a result.
const MAX_SUBJECTS: usize = 12;

/// An address above the end of every image.
pub(super) const FREE_MEMORY: Addr = Addr(0x7F00);

/// A part of the machine that not every simulator implements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// GETC.
    Input,
    /// PUTSP.
    Putsp,
    /// Stores to instructions that then execute.
    SelfModifying,
    /// Polled input and output through the device registers.
    Devices,
    /// The keyboard interrupt and RTI.
    Interrupts,
    /// The illegal opcode and privilege mode exceptions, and RTI.
    Exceptions,
}

impl Feature {
    /// Every feature.
    pub const ALL: [Self; 6] = [
        Self::Input,
        Self::Putsp,
        Self::SelfModifying,
        Self::Devices,
        Self::Interrupts,
        Self::Exceptions,
    ];

    /// Returns the feature's name in options.
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Putsp => "putsp",
            Self::SelfModifying => "self-modifying",
            Self::Devices => "devices",
            Self::Interrupts => "interrupts",
            Self::Exceptions => "exceptions",
        }
    }
}

/// An infinite sequence of self-checking programs. A case depends only on these fields and its
/// number.
#[derive(Clone, Debug, Default)]
pub struct ConformanceCampaign {
    /// The seed that selects the sequence.
    pub seed: u64,
    /// The edition whose rules are tested. If `None`, the programs are correct in both.
    pub edition: Option<Edition>,
    /// The optional features to test.
    pub features: Vec<Feature>,
}

impl ConformanceCampaign {
    /// Returns case `number`.
    pub fn generate_case(&self, number: u64) -> ConformanceCase {
        let mut rng = Rng::new(self.seed, number);
        let features: Vec<Feature> =
            Feature::ALL.into_iter().filter(|feature| self.features.contains(feature)).collect();
        let subject_count = 1 + rng.random_index(MAX_SUBJECTS);
        let mut generator = OperationGenerator {
            rng,
            operations: Vec::new(),
            written_registers: Vec::new(),
            stored_addresses: Vec::new(),
        };
        for _ in 0..subject_count {
            if !features.is_empty() && generator.rng.random_chance(20) {
                let feature = generator.rng.choose(&features);
                generator.push_feature(feature);
            } else {
                generator.push_instruction();
            }
        }
        ConformanceCase::from_operations(generator.operations, self.edition)
    }
}

/// Generates operations that are usually portable. The portability check removes the others.
struct OperationGenerator {
    rng: Rng,
    operations: Vec<Operation>,
    written_registers: Vec<Reg>,
    /// The addresses from [`FREE_MEMORY`] up that have been stored to.
    stored_addresses: Vec<Addr>,
}

impl OperationGenerator {
    fn push_instruction(&mut self) {
        use Instruction::*;
        let [dr, sr, base] = [(); 3].map(|()| self.rng.choose(&Reg::ALL));
        let operand =
            if self.rng.bool() { Operand::Reg(base) } else { Operand::Imm(self.generate_field(5)) };
        let [offset6, offset9, offset11] = [6, 9, 11].map(|bits| self.generate_field(bits));
        let link_or_base = if self.rng.random_chance(20) { Reg::R7 } else { base };
        let choices = [
            (4, Add { dr, sr, operand }),
            (4, And { dr, sr, operand }),
            (2, Not { dr, sr }),
            (2, Lea { dr, offset: offset9 }),
            (2, Ld { dr, offset: offset9 }),
            (2, Ldi { dr, offset: offset9 }),
            (2, Ldr { dr, base, offset: offset6 }),
            (2, St { sr, offset: offset9 }),
            (2, Sti { sr, offset: offset9 }),
            (2, Str { sr, base, offset: offset6 }),
            (4, Br { on: Conditions::from_bits(self.rng.u16(..)), offset: offset9 }),
            (2, Jmp { base: link_or_base }),
            (2, Jsr { offset: offset11 }),
            (2, Jsrr { base: link_or_base }),
            (1, Instruction::Trap { vector: self::Trap::Out.vector() }),
            (1, Instruction::Trap { vector: self::Trap::Puts.vector() }),
        ];
        let instruction = self.rng.choose_weighted(&choices);
        let kind = match instruction {
            Add { .. } | And { .. } | Not { .. } | Lea { .. } => {
                OperationKind::Compute(instruction)
            }
            Ld { .. } | Ldi { .. } | Ldr { .. } | St { .. } | Sti { .. } | Str { .. } => {
                let address = self.generate_address(instruction);
                OperationKind::Access { instruction, address, word: self.rng.random_word() }
            }
            Br { .. } | Jmp { .. } | Jsr { .. } | Jsrr { .. } => {
                OperationKind::Transfer { instruction, offset: offset9, marker: sr }
            }
            Instruction::Trap { vector } => {
                return self.push_trap(self::Trap::from_vector(vector).expect("it is standard"));
            }
            Rti | Illegal { .. } => unreachable!("only routines raise exceptions"),
        };
        let mut sources = get_sources(instruction);
        sources.extend(matches!(kind, OperationKind::Transfer { .. }).then_some(sr));
        let setup = self.generate_setup(sources);
        self.operations.push(Operation { setup, kind });
        if let Some(destination) = instruction.destination() {
            self.written_registers.push(destination);
            self.record_result(destination);
        }
    }

    /// Returns constants for most of `sources`, and sometimes for one more register, so that the
    /// condition codes are independent of the operands.
    fn generate_setup(&mut self, mut sources: Vec<Reg>) -> Vec<(Reg, u16)> {
        sources.retain(|source| !self.written_registers.contains(source) || self.rng.bool());
        if self.operations.is_empty() || self.rng.random_chance(40) {
            sources.push(self.rng.choose(&Reg::ALL));
        }
        self.written_registers.extend(&sources);
        sources.into_iter().map(|register| (register, self.rng.random_word())).collect()
    }

    /// Randomly appends a store of `register` or a branch on the condition codes. Either keeps a
    /// result visible in the signature after it has been overwritten.
    fn record_result(&mut self, register: Reg) {
        let on = self.rng.choose(&[Conditions::N, Conditions::Z, Conditions::P]);
        let kind = match self.rng.u8(..4) {
            0 => return,
            1 => {
                let instruction = Instruction::Br { on, offset: 1 };
                OperationKind::Transfer { instruction, offset: 0, marker: register }
            }
            _ => {
                let instruction = Instruction::St { sr: register, offset: 1 };
                OperationKind::Access { instruction, address: None, word: self.rng.u16(..) }
            }
        };
        self.operations.push(Operation { setup: Vec::new(), kind });
    }

    /// Returns a signed field that is `bits` wide, and often at a boundary.
    fn generate_field(&mut self, bits: u32) -> i16 {
        let limit = 1 << (bits - 1);
        if self.rng.random_chance(30) {
            self.rng.choose(&[-limit, -limit / 2 - 1, -2, -1, 0, 1, limit / 2, limit - 1])
        } else {
            self.rng.i16(-limit..limit)
        }
    }

    /// Returns an address outside the image for `instruction` to access, or `None` for one inside.
    fn generate_address(&mut self, instruction: Instruction) -> Option<Addr> {
        use Instruction::*;
        match instruction {
            _ if self.rng.bool() => None,
            Ldi { .. } | Ldr { .. } if !self.stored_addresses.is_empty() => {
                Some(self.rng.choose(&self.stored_addresses))
            }
            Sti { .. } | Str { .. } => {
                let last = Addr::DEVICES.0 - 1;
                let random = self.rng.u16(FREE_MEMORY.0..=last);
                let address = Addr(self.rng.choose(&[0x7FFF, 0x8000, last, random, random]));
                self.stored_addresses.push(address);
                Some(address)
            }
            _ => None,
        }
    }

    fn push_trap(&mut self, trap: Trap) {
        let length = if trap == Trap::Getc { 1 } else { self.rng.u8(..6) };
        let text = (0..length).map(|_| self.generate_character()).collect();
        let mut setup = self.generate_setup(Vec::new());
        if trap == Trap::Out {
            // OUT ignores the high byte.
            let high_byte = if self.rng.random_chance(20) { self.rng.u8(..) } else { 0 };
            setup.insert(0, (Reg::R0, u16::from_be_bytes([high_byte, self.generate_character()])));
        }
        self.operations.push(Operation { setup, kind: OperationKind::Trap { trap, text } });
    }

    fn push_feature(&mut self, feature: Feature) {
        let character = self.generate_character();
        let kind = match feature {
            Feature::Input => return self.push_trap(Trap::Getc),
            Feature::Putsp => return self.push_trap(Trap::Putsp),
            Feature::SelfModifying => routines::generate_code_store(&mut self.rng),
            Feature::Devices => routines::generate_polling(&mut self.rng, character),
            Feature::Interrupts => routines::generate_interrupt(&mut self.rng, character),
            Feature::Exceptions => routines::generate_exception(&mut self.rng),
        };
        self.operations.push(Operation { setup: Vec::new(), kind });
    }

    /// Returns a character that no terminal or text encoding changes.
    fn generate_character(&mut self) -> u8 {
        self.rng.alphanumeric() as u8
    }
}
