//! The machine IR: LC-3 instructions before and after register allocation.
//!
//! Instructions are generic over their operands, which are [`Var`]s before register allocation and
//! registers after it. Unlike an IR temporary, a variable may be assigned more than once. Frame
//! addresses stay symbolic until the frame has been laid out.

mod visit;

use lc3_interp::{Conditions, Reg};

use crate::abi::registers::RegSet;
use crate::ir::{BlockId, Cfg, Origin, Slot, Symbol, entity};
pub use visit::rename_register_operands;

entity!(
    /// A virtual register. Its value is in a physical register or in its [`Home`].
    Var,
    "v"
);

impl Var {
    /// Represents R4.
    pub const GLOBALS: Self = Self(0);
}

/// A word of memory whose address is a constant, or a constant offset in the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryLocation {
    /// At an offset from the base of the function's own record.
    Record(i32),
    Slot(Slot, i32),
    /// The spill slot of a variable.
    Spill(Var),
    /// At an offset from the bottom of the frame, where arguments are passed.
    Outgoing(i32),
    /// At an offset in the frame's pin record.
    Pin(i32),
    Static(Symbol, u16),
}

impl MemoryLocation {
    pub fn add_offset(self, words: i32) -> Self {
        match self {
            Self::Record(offset) => Self::Record(offset + words),
            Self::Slot(slot, offset) => Self::Slot(slot, offset + words),
            Self::Outgoing(offset) => Self::Outgoing(offset + words),
            Self::Pin(offset) => Self::Pin(offset + words),
            Self::Static(symbol, offset) => Self::Static(symbol, offset.wrapping_add(words as u16)),
            Self::Spill(_) => panic!("a spilled variable is one word"),
        }
    }
}

/// A value that can be rematerialized: recomputed at any point, from no other variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RematValue {
    Const(u16),
    Address(MemoryLocation),
    /// The address of the jump table of a block's terminator.
    Table(BlockId),
    StackPointer,
}

/// Where a variable is stored while it is not in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In a spill slot, which is allocated only if the variable is spilled.
    Spill,
    /// At this offset in the record. Used for arguments and the return address.
    Record(i32),
    /// Not stored: the variable is never assigned, and is rematerialized on demand.
    Rematerialized(RematValue),
}

#[derive(Clone, Copy, Debug)]
pub struct VarInfo {
    pub home: Home,
    /// The callee-saved register whose entry value the variable holds, if any. The variable is
    /// always either in that register or in its home.
    pub restored_register: Option<Reg>,
    /// Whether coalescing must skip the variable.
    pub prevent_coalescing: bool,
}

/// A condition that can be evaluated by branches alone, without a scratch register.
#[derive(Clone, Copy, Debug)]
pub enum BranchTest<R> {
    Sign(R, Conditions),
    Both((R, Conditions), (R, Conditions)),
    /// An ordered comparison. If `lower` and `higher` differ in sign, the test is true if `lower`
    /// is negative. Otherwise `difference` cannot have overflowed, and the test is true if
    /// `difference` is not negative.
    Less {
        difference: R,
        lower: R,
        higher: R,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum AluOperand<R> {
    Register(R),
    Immediate(i16),
}

#[derive(Clone, Copy, Debug)]
pub enum AddressMode<R> {
    Based(R, i16),
    At(MemoryLocation),
}

/// The target of a [`MachineCall`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallTarget {
    /// A function, and a scratch register for its address if it is out of range of `JSR`.
    Function(Symbol, Option<Reg>),
    /// The function whose address is in R3.
    Indirect,
    Trap(u8),
    /// The stack check, which may move the frame to another address.
    StackCheck,
    /// No code is emitted. The call only evicts variables from the registers that it clobbers.
    ClobberOnly,
}

/// A call, or any other operation with fixed registers for its operands.
#[derive(Clone, Debug)]
pub struct MachineCall {
    pub target: CallTarget,
    pub args: Vec<(Reg, Var)>,
    pub results: Vec<(Reg, Var)>,
    pub clobbers: RegSet,
    /// Whether the call may re-enter the caller.
    pub may_recurse: bool,
    /// The number of words by which the call lowers R6.
    pub stack_adjustment: i32,
}

impl MachineCall {
    pub fn new(target: CallTarget, clobbers: RegSet) -> Self {
        Self {
            target,
            args: Vec::new(),
            results: Vec::new(),
            clobbers,
            may_recurse: false,
            stack_adjustment: 0,
        }
    }
}

#[derive(Clone, Debug)]
pub enum MachineOp<R> {
    Add {
        to: R,
        a: R,
        b: AluOperand<R>,
    },
    And {
        to: R,
        a: R,
        b: AluOperand<R>,
    },
    Not {
        to: R,
        a: R,
    },
    Copy {
        to: R,
        from: R,
    },
    Materialize {
        to: R,
        value: RematValue,
    },
    Load {
        to: R,
        address: AddressMode<R>,
    },
    Store {
        from: R,
        address: AddressMode<R>,
    },
    /// `to = base + addends[0]` if `test` is true, else `base + addends[1]`. A missing `base` is
    /// zero.
    ConditionalAdd {
        to: R,
        base: Option<R>,
        test: BranchTest<R>,
        addends: [i16; 2],
    },
    Call(Box<MachineCall>),
    /// Sets R6 to this many words below the bottom of the frame.
    AdjustStack(i32),
    /// Sets R4 or R6. Setting R6 also moves the bottom of the frame.
    SetRegister(Reg, R),
}

#[derive(Clone, Debug)]
pub struct MachineInst<R> {
    pub op: MachineOp<R>,
    pub origin: Origin,
    /// After register allocation, the registers that are free at this instruction.
    pub free_registers: RegSet,
}

#[derive(Clone, Debug)]
pub enum MachineTerminator<R> {
    Jump(BlockId),
    /// Branches to the first block if the test is true, and to the second otherwise.
    Branch(BranchTest<R>, [BlockId; 2]),
    /// Jumps to `address`, which was loaded from a table. `entries` are indices into `targets`.
    Table {
        address: Var,
        entries: Vec<usize>,
        targets: Vec<BlockId>,
    },
    /// Returns, or makes a tail call, with variables in the given registers.
    Return {
        registers: Vec<(Reg, Var)>,
        tail: Option<CallTarget>,
    },
    /// Never executed. The variable is the return address, which stays live for backtraces.
    Unreachable(Option<Var>),
}

#[derive(Clone, Debug)]
pub struct MachineBlock<R> {
    pub insts: Vec<MachineInst<R>>,
    pub terminator: MachineTerminator<R>,
    pub terminator_origin: Origin,
    /// Whether the block was created by splitting an edge.
    pub is_edge_block: bool,
}

impl<R> MachineBlock<R> {
    pub fn new(terminator: MachineTerminator<R>) -> Self {
        Self {
            insts: Vec::new(),
            terminator,
            terminator_origin: Origin::default(),
            is_edge_block: false,
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &MachineCall> {
        self.insts.iter().filter_map(|inst| match &inst.op {
            MachineOp::Call(call) => Some(&**call),
            _ => None,
        })
    }
}

/// A function before register allocation.
pub struct MachineFunction {
    pub blocks: Vec<MachineBlock<Var>>,
    pub vars: Vec<VarInfo>,
    /// The variables that are in registers on entry. All other live variables are in their homes.
    pub entry_registers: Vec<(Reg, Var)>,
}

impl MachineFunction {
    pub fn get_remat_value(&self, var: Var) -> Option<RematValue> {
        match self.vars[var.index()].home {
            Home::Rematerialized(value) => Some(value),
            Home::Spill | Home::Record(_) => None,
        }
    }

    pub fn add_block(&mut self, block: MachineBlock<Var>) -> BlockId {
        self.blocks.push(block);
        BlockId::new(self.blocks.len() - 1)
    }

    pub fn build_cfg(&self) -> Cfg {
        Cfg::from_edges(self.blocks.len(), |id| {
            self.blocks[id.index()].terminator.targets().iter().copied()
        })
    }

    /// Splits every critical edge, so that fix-up code can be inserted on it.
    pub fn split_critical_edges(&mut self) {
        let cfg = self.build_cfg();
        for &id in &cfg.order {
            if let MachineTerminator::Jump(_) = self.blocks[id.index()].terminator {
                continue;
            }
            for edge in 0..self.blocks[id.index()].terminator.targets().len() {
                let MachineBlock { terminator, terminator_origin, .. } = &self.blocks[id.index()];
                let (target, terminator_origin) = (terminator.targets()[edge], *terminator_origin);
                if cfg.predecessors(target).len() > 1 {
                    let block = MachineBlock {
                        terminator_origin,
                        is_edge_block: true,
                        ..MachineBlock::new(MachineTerminator::Jump(target))
                    };
                    let between = self.add_block(block);
                    self.blocks[id.index()].terminator.targets_mut()[edge] = between;
                }
            }
        }
    }
}

/// Returns, for each of `block_count` blocks, whether it is reachable from `starts` through the
/// edges given by `successors`.
pub fn find_reachable_blocks<'a>(
    block_count: usize,
    starts: &[BlockId],
    successors: impl Fn(BlockId) -> &'a [BlockId],
) -> Vec<bool> {
    let mut reached = vec![false; block_count];
    let mut worklist = starts.to_vec();
    while let Some(id) = worklist.pop() {
        if !std::mem::replace(&mut reached[id.index()], true) {
            worklist.extend(successors(id));
        }
    }
    reached
}
