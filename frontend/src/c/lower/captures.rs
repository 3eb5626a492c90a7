//! Capture analysis for nested functions and thunks.
//!
//! The captured variables of a function are stored together in one part of its activation record,
//! the *environment*. A static link points to an environment:
//!
//! ```text
//! +0    the function's own static link, if it has one
//! ...   a binding record for each nested function whose address is taken
//! ...   the captured variables; those of disjoint blocks overlap
//! ```
//!
//! A nested function that captures nothing needs no static link, and is an ordinary function.
//!
//! Under `--blocks frames`, a block with declarations also captures the function's variables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dynamic::RECORD_WORDS;
use super::function::compute_slot_words;
use crate::c::tree::{
    Block, Expr, ExprKind, Function, GlobalId, GlobalKind, LocalId, Stmt, TranslationUnit,
};
use crate::c::{Blocks, Nonlocal, Options};

#[derive(Default)]
pub struct CaptureInfo {
    /// Has entries only for the functions that are nested or may have an environment.
    frames: FxHashMap<GlobalId, FrameInfo>,
    /// For each captured variable, its owning function and its offset in that function's
    /// environment.
    pub captured: FxHashMap<LocalId, (GlobalId, u16)>,
    /// For each function that needs a stub, the offset of its binding record in the parent's
    /// environment.
    pub stub_offsets: FxHashMap<GlobalId, u16>,
}

#[derive(Clone, Default)]
pub struct FrameInfo {
    /// The number of enclosing functions.
    pub level: usize,
    pub needs_link: bool,
    /// The size of the function's environment, or zero if it has none.
    pub environment_words: u16,
    /// The directly nested functions that need stubs.
    pub stubs: Vec<GlobalId>,
    /// Whether a descendant is entered through a stub or as a thunk, and so receives only a static
    /// link.
    pub contains_closure: bool,
    /// Whether the function searches the dynamic chain for the static link of a callee.
    pub has_search_record: bool,
    /// Whether any of the function's blocks has its own activation record.
    pub has_block_records: bool,
}

impl CaptureInfo {
    pub fn analyze(unit: &TranslationUnit, options: &Options) -> CaptureInfo {
        let mut analysis = CaptureAnalysis {
            unit,
            info: CaptureInfo::default(),
            owners: FxHashMap::default(),
            captured: FxHashSet::default(),
            address_taken: FxHashSet::default(),
            outermost_levels: FxHashMap::default(),
            analyzed: FxHashSet::default(),
            current: None,
            nested_calls: Vec::new(),
            blocks: options.blocks(),
            block_locals: FxHashSet::default(),
            is_in_block: false,
        };
        let parents: FxHashSet<_> =
            unit.functions.iter().filter_map(|function| unit[function.global].parent).collect();
        let needs_analysis = |function: &&Function| {
            analysis.blocks == Blocks::Frames
                || parents.contains(&function.global)
                || unit[function.global].parent.is_some()
        };
        let functions: Vec<_> = unit.functions.iter().filter(needs_analysis).collect();
        functions.iter().rev().for_each(|function| analysis.register_function(function));
        functions.iter().for_each(|function| analysis.find_uses(function));
        functions.iter().for_each(|function| analysis.lay_out_environment(function));
        if options.nonlocal == Nonlocal::Search {
            analysis.assign_search_records();
        }
        analysis.info
    }

    pub fn frame(&self, function: GlobalId) -> &FrameInfo {
        const EMPTY_FRAME: &FrameInfo = &FrameInfo {
            level: 0,
            needs_link: false,
            environment_words: 0,
            stubs: Vec::new(),
            contains_closure: false,
            has_search_record: false,
            has_block_records: false,
        };
        self.frames.get(&function).unwrap_or(EMPTY_FRAME)
    }
}

struct CaptureAnalysis<'a> {
    unit: &'a TranslationUnit,
    info: CaptureInfo,
    owners: FxHashMap<LocalId, GlobalId>,
    captured: FxHashSet<LocalId>,
    /// The nested functions and thunks that are used other than in a direct call.
    address_taken: FxHashSet<GlobalId>,
    /// For each function, the level of the outermost environment that the function or any of its
    /// descendants accesses.
    outermost_levels: FxHashMap<GlobalId, usize>,
    analyzed: FxHashSet<GlobalId>,
    current: Option<GlobalId>,
    /// The caller and the callee of each direct call of a nested function.
    nested_calls: Vec<(GlobalId, GlobalId)>,
    blocks: Blocks,
    /// The variables of the blocks that have their own activation records.
    block_locals: FxHashSet<LocalId>,
    /// Whether the current statement is in such a block.
    is_in_block: bool,
}

impl CaptureAnalysis<'_> {
    fn frame_mut(&mut self, function: GlobalId) -> &mut FrameInfo {
        self.info.frames.entry(function).or_default()
    }

    fn current_function(&self) -> GlobalId {
        self.current.expect("a function is being analysed")
    }

    /// Records the nesting level and the variables of `function`. Its parent must be registered.
    fn register_function(&mut self, function: &Function) {
        let level =
            self.unit[function.global].parent.map_or(0, |parent| self.frame_mut(parent).level + 1);
        self.frame_mut(function.global).level = level;
        for_each_block(&function.body, (), &mut |block, ()| {
            self.owners.extend(block.locals.iter().map(|&local| (local, function.global)));
        });
    }

    /// Finds the captures of `function`. Its descendants must be analysed first.
    fn find_uses(&mut self, function: &Function) {
        let id = function.global;
        self.current = Some(id);
        function.body.statements.iter().for_each(|statement| self.visit_statement(statement));
        self.analyzed.insert(id);
        let level = self.frame_mut(id).level;
        if let Some((&outermost_level, parent)) = self
            .outermost_levels
            .get(&id)
            .filter(|&&outermost_level| outermost_level < level)
            .zip(self.unit[id].parent)
        {
            self.frame_mut(id).needs_link = true;
            self.frame_mut(parent).environment_words = 1;
            self.require_level(parent, outermost_level);
        }
    }

    fn require_level(&mut self, function: GlobalId, level: usize) {
        let outermost_level = self.outermost_levels.entry(function).or_insert(level);
        *outermost_level = level.min(*outermost_level);
    }

    /// Records that the current function accesses the environment of `owner`.
    fn require_environment(&mut self, owner: GlobalId) {
        let level = self.frame_mut(owner).level;
        self.require_level(self.current_function(), level);
    }

    fn visit_statement(&mut self, statement: &Stmt) {
        if let Stmt::AllocateVla(array) = statement {
            let array = &self.unit[*array];
            Expr::size_of(&array.ty, array.span)
                .iter()
                .for_each(|size| self.visit_expression(size));
        }
        let was_in_block = self.is_in_block;
        if let Stmt::Block(block) = statement
            && self.blocks == Blocks::Frames
            && has_declarations(self.unit, block)
        {
            self.is_in_block = true;
            self.block_locals.extend(&block.locals);
            let frame = self.frame_mut(self.current_function());
            (frame.has_block_records, frame.environment_words) = (true, 1);
        }
        statement.for_each_child(self, Self::visit_expression, Self::visit_statement);
        self.is_in_block = was_in_block;
    }

    fn visit_expression(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Local(local)
            | ExprKind::ForwardedThunk(local)
            | ExprKind::CompoundLiteral(local, _) => {
                let owner = self.owners[local];
                if owner != self.current_function() {
                    self.captured.insert(*local);
                    self.require_environment(owner);
                } else if self.is_in_block && !self.block_locals.contains(local) {
                    self.captured.insert(*local);
                }
            }
            ExprKind::Global(id) | ExprKind::Thunk(id) if self.record_function_use(*id) => {
                _ = self.address_taken.insert(*id)
            }
            ExprKind::Call(call)
                if let Some(callee) = call.direct_callee()
                    && self.record_function_use(callee) =>
            {
                self.nested_calls.push((self.current_function(), callee));
                return call.arguments.iter().for_each(|argument| self.visit_expression(argument));
            }
            _ => {}
        }
        expr.for_each_operand(|operand| self.visit_expression(operand));
    }

    /// Records a use of the global `id`, and returns true if it is a nested function or a thunk. A
    /// function that has not been analysed yet is assumed to need a static link.
    fn record_function_use(&mut self, id: GlobalId) -> bool {
        let global = &self.unit[id];
        let (GlobalKind::Nested | GlobalKind::Thunk, Some(parent)) = (global.kind, global.parent)
        else {
            return false;
        };
        if id != self.current_function()
            && (!self.analyzed.contains(&id) || self.frame_mut(id).needs_link)
        {
            self.require_environment(parent);
        }
        true
    }

    /// Gives a search record to each function that directly calls one that needs a static link.
    fn assign_search_records(&mut self) {
        for (caller, callee) in std::mem::take(&mut self.nested_calls) {
            self.frame_mut(caller).has_search_record |= self.info.frame(callee).needs_link;
        }
    }

    /// Assigns offsets in the environment of `function`. Its descendants must be laid out first.
    fn lay_out_environment(&mut self, function: &Function) {
        let id = function.global;
        let frame = self.frame_mut(id).clone();
        if let Some(parent) = self.unit[id].parent.filter(|_| frame.needs_link) {
            let is_closure = self.address_taken.contains(&id);
            self.frame_mut(parent).contains_closure |= is_closure || frame.contains_closure;
            if is_closure && self.unit[id].kind == GlobalKind::Nested {
                self.frame_mut(parent).stubs.push(id);
            }
        }
        let mut start = u16::from(frame.needs_link);
        for &stub in &frame.stubs {
            self.info.stub_offsets.insert(stub, start);
            start = start.saturating_add(RECORD_WORDS);
        }
        let mut words = frame.environment_words;
        for_each_block(&function.body, start, &mut |block, mut next| {
            for &local in block.locals.iter().filter(|local| self.captured.contains(local)) {
                self.info.captured.insert(local, (id, next));
                next = next.saturating_add(compute_slot_words(&self.unit[local]));
            }
            words = words.max(next);
            next
        });
        self.frame_mut(id).environment_words = if frame.environment_words > 0 { words } else { 0 };
    }
}

/// Returns true if `block` declares a variable, and so has a record under `--blocks frames`.
pub fn has_declarations(unit: &TranslationUnit, block: &Block) -> bool {
    block.locals.iter().any(|&local| unit[local].name.is_some())
}

/// Visits `block` and its nested blocks in pre-order. Each visit receives the result of visiting
/// the enclosing block; the first receives `outer`.
fn for_each_block<T: Copy>(block: &Block, outer: T, visit: &mut dyn FnMut(&Block, T) -> T) {
    type Visitor<'a, T> = (T, &'a mut dyn FnMut(&Block, T) -> T);
    fn visit_nested_blocks<T: Copy>(visitor: &mut Visitor<'_, T>, statement: &Stmt) {
        match statement {
            Stmt::Block(block) => for_each_block(block, visitor.0, visitor.1),
            _ => statement.for_each_child(visitor, |_, _| {}, visit_nested_blocks),
        }
    }
    let mut visitor = (visit(block, outer), visit);
    block.statements.iter().for_each(|statement| visit_nested_blocks(&mut visitor, statement));
}
