//! Use counts of temporaries, which determine whether and where each is materialized.

use crate::ir::{BinaryOp, BlockId, Cfg, Function, Op, Temp, Value};

#[derive(Clone, Copy, Default)]
struct TempUses {
    count: u32,
    /// The number of uses as a load or store address, directly or after adding a constant.
    address_count: u32,
    /// The block of the most recently visited use.
    block: BlockId,
    /// Whether the only use is in the defining block.
    is_local: bool,
}

pub struct UseCounts(Vec<TempUses>);

impl UseCounts {
    /// Counts uses in reverse order, so that the uses of a result are known before its operands are
    /// visited.
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut usage = Self(vec![TempUses::default(); function.temp_count as usize]);
        for &id in cfg.order.iter().rev() {
            // Edge arguments count twice so that they are never local: their copies may go in
            // another block.
            function[id].terminator.visit_operands(|&value| usage.record_use(value, id, 1));
            for edge in function[id].terminator.edges() {
                edge.args.iter().for_each(|&value| usage.record_use(value, id, 2));
            }
            for inst in function[id].insts.iter().rev() {
                if usage.is_dead(&inst.op) {
                    continue;
                }
                inst.op.visit_results(|temp| {
                    let uses = &mut usage.0[temp.index()];
                    uses.is_local = uses.count == 1 && uses.block == id;
                });
                inst.op.visit_values(|&value| usage.record_use(value, id, 1));
                let address = match inst.op {
                    Op::Load { address, .. } | Op::Store { address, .. } => address,
                    Op::Binary { dest, op: BinaryOp::Add, lhs, rhs: Value::Const(_) }
                        if usage.is_address_only(dest) =>
                    {
                        lhs
                    }
                    _ => continue,
                };
                if let Value::Temp(temp) = address {
                    usage.0[temp.index()].address_count += 1;
                }
            }
        }
        usage
    }

    fn record_use(&mut self, value: Value, block: BlockId, count: u32) {
        if let Value::Temp(temp) = value {
            let uses = &mut self.0[temp.index()];
            (uses.count, uses.block) = (uses.count + count, block);
        }
    }

    pub fn is_used(&self, temp: Temp) -> bool {
        self.0[temp.index()].count > 0
    }

    pub fn is_dead(&self, op: &Op) -> bool {
        let mut used = false;
        op.visit_results(|&temp| used |= self.is_used(temp));
        !used && op.is_removable()
    }

    /// Returns true if `temp` is used exactly once, in the block that defines it.
    pub fn is_local(&self, temp: Temp) -> bool {
        self.0[temp.index()].is_local
    }

    /// Returns true if `temp` is used only as an address, so that a constant addend can be folded
    /// into an offset field.
    pub fn is_address_only(&self, temp: Temp) -> bool {
        let uses = self.0[temp.index()];
        uses.count == uses.address_count
    }
}
