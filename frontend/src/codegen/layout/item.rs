//! Code and data before addresses are assigned, when any label may be out of range.

use lc3_interp::{Conditions, Instruction, Reg};

use crate::ir::{Line, Scope, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    Symbol(Symbol),
    /// A numbered label within the code of a symbol.
    Local(Symbol, u32),
}

/// A word whose value is known after layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Const(u16),
    Address(Label, u16),
}

/// How an instruction uses a literal pool entry.
#[derive(Clone, Copy, Debug)]
pub enum PoolAccess {
    /// `LD`
    Load,
    /// `LDI`
    LoadIndirect,
    /// `STI`
    StoreIndirect,
}

/// An element of the program. Layout may insert a literal pool between items, but not within one.
#[derive(Clone, Debug)]
pub enum Item {
    Label(Label),
    /// The source line and scope of the items that follow.
    Source(Line, Scope),
    Comment(String),
    Instruction(Instruction),
    PoolReference {
        access: PoolAccess,
        reg: Reg,
        value: Literal,
    },
    /// A branch of any distance. `scratch_register` is dead at the target.
    Branch {
        signs: Conditions,
        target: Label,
        scratch_register: Option<Reg>,
    },
    /// A call of any distance, followed by `inline_words`, which the callee reads and skips.
    Call {
        target: Label,
        scratch_register: Reg,
        inline_words: Vec<u16>,
    },
    Words(Vec<Literal>),
    Zeros(u16),
    /// Emits the pending literal pool, so that it cannot separate a label from its data.
    FlushPool,
    /// An assembly unit, by its index in the program.
    Assembly(usize),
}

impl From<Instruction> for Item {
    fn from(instruction: Instruction) -> Self {
        Self::Instruction(instruction)
    }
}

impl Item {
    /// Calls `visit` for each symbol that the item references. Assembly units are not examined.
    pub fn visit_symbols(&self, mut visit: impl FnMut(Symbol)) {
        let mut visit = |literal: &Literal| {
            if let Literal::Address(Label::Symbol(symbol), _) = *literal {
                visit(symbol);
            }
        };
        match self {
            Self::PoolReference { value, .. } => visit(value),
            Self::Branch { target, .. } | Self::Call { target, .. } => {
                visit(&Literal::Address(*target, 0))
            }
            Self::Words(words) => words.iter().for_each(visit),
            Self::Label(_)
            | Self::Source(..)
            | Self::Comment(_)
            | Self::Instruction(_)
            | Self::Zeros(_)
            | Self::FlushPool
            | Self::Assembly(_) => {}
        }
    }
}

/// Instruction constructors, with parameters in assembly operand order.
pub mod code {
    use lc3_interp::{Instruction, Operand, Reg};

    use crate::codegen::mir::AluOperand;

    fn to_operand(source: AluOperand<Reg>) -> Operand {
        match source {
            AluOperand::Register(reg) => Operand::Reg(reg),
            AluOperand::Immediate(value) => Operand::Imm(value),
        }
    }

    pub fn add(dr: Reg, sr: Reg, source: AluOperand<Reg>) -> Instruction {
        Instruction::Add { dr, sr, operand: to_operand(source) }
    }

    pub fn and(dr: Reg, sr: Reg, source: AluOperand<Reg>) -> Instruction {
        Instruction::And { dr, sr, operand: to_operand(source) }
    }

    pub fn not(dr: Reg, sr: Reg) -> Instruction {
        Instruction::Not { dr, sr }
    }

    pub fn load(dr: Reg, base: Reg, offset: i16) -> Instruction {
        Instruction::Ldr { dr, base, offset }
    }

    pub fn store(sr: Reg, base: Reg, offset: i16) -> Instruction {
        Instruction::Str { sr, base, offset }
    }

    pub fn jump(base: Reg) -> Instruction {
        Instruction::Jmp { base }
    }

    pub fn call(base: Reg) -> Instruction {
        Instruction::Jsrr { base }
    }

    pub fn trap(vector: u8) -> Instruction {
        Instruction::Trap { vector }
    }
}
