//! Debug information for compiled C: functions, variables, types and frame layouts.

use std::ops::Range;

use lc3_interp::{Addr, Reg};

use crate::abi::Convention;
use crate::ir::{Role, Scope, Type, TypeId};
use crate::source::{FileId, Span};

/// The functions and variables of a C program.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    /// Every compiled function, in address order.
    pub functions: Vec<FunctionInfo>,
    /// The variables at file scope, the user's before the library's.
    pub globals: Vec<VariableInfo>,
    /// The type table, indexed by [`TypeId`].
    pub types: Vec<Type>,
    /// The source files of the runtime library.
    pub library_files: Vec<FileId>,
    /// The address of the head of the list of dynamic bindings, if the program has one.
    pub binding_chain: Option<Addr>,
    /// The address of the display, if the program has one.
    pub display: Option<Addr>,
}

impl DebugInfo {
    /// Returns the function whose code contains `address`.
    pub fn function_at(&self, address: Addr) -> Option<&FunctionInfo> {
        let index = self.functions.partition_point(|function| function.code.end <= address);
        self.functions.get(index).filter(|function| function.code.contains(&address))
    }
}

/// The location of a value's first word. Later words are at consecutive addresses or in consecutive
/// registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// At an offset from the value that R6 had on entry to the function.
    Frame(i32),
    /// At a fixed address.
    Static(Addr),
    /// In a register, on entry to the function or on return from it.
    Register(Reg),
    /// Unknown, because the code is optimised.
    Unavailable,
}

/// The purpose of a linkage word in an activation record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkageRole {
    /// Holds the return address, once R7 has been saved.
    ReturnAddress,
    /// Holds the caller's frame pointer.
    DynamicLink,
    /// Holds the entry value of a register, once that has been saved.
    Saved(Reg),
}

/// How a parameter is passed. Under every mode except `Value`, the argument is an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterMode {
    /// By value, as in standard C.
    Value,
    /// The callee has an uninitialised local copy, which it writes back on return.
    Result,
    /// The callee has an initialised local copy, which it writes back on return.
    ValueResult,
    /// The callee accesses the caller's variable through its address.
    Reference,
    /// The callee calls a thunk at each use.
    Name,
}

/// The static data through which a dynamic variable is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindingCell {
    /// The address of the word that points to the current binding. It is null under deep binding.
    pub address: Addr,
    /// Whether that word is the start of an entry in the central table.
    pub is_table_entry: bool,
}

/// A source variable, or an item that the compiler generated.
#[derive(Clone, Debug)]
pub struct VariableInfo {
    /// The name in the source.
    pub name: String,
    /// The declared type.
    pub ty: TypeId,
    /// Whether it is a parameter.
    pub is_parameter: bool,
    /// The passing mode of a parameter. It is `Value` for other variables.
    pub mode: ParameterMode,
    /// The location after the prologue has run.
    pub location: Location,
    /// For a parameter or a static link, the location of the value at the function's first
    /// instruction.
    pub entry_location: Option<Location>,
    /// Whether the location holds a pointer to the variable instead of its value.
    pub is_indirect: bool,
    /// The cell, if this is a dynamic variable.
    pub binding_cell: Option<BindingCell>,
    /// The role, or `None` for a variable of the source.
    pub role: Option<Role>,
    /// The byte offset of the declaration in the function's source file, if it is known.
    pub position: Option<u32>,
    pub(crate) scope: Scope,
}

/// What a function does with an address in its frame that keeps the frame from being paged out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinReason {
    /// It passes the address to a call, which may use it at any depth.
    Borrowed,
    /// It or a callee stores the address outside the frame.
    Captured,
    /// It or a callee converts the address to a number.
    Exposed,
}

/// The cause of a pin that lasts for a whole call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PinCause {
    /// The tag of the pin records, which is unique in the program.
    pub tag: u16,
    /// The variable whose address is used, or `None` for an unnamed object.
    pub variable: Option<String>,
    /// The line that passes, stores or converts the address.
    pub span: Span,
    /// How that line uses the address.
    pub reason: PinReason,
}

/// A compiled function.
#[derive(Clone, Debug)]
pub struct FunctionInfo {
    /// The name in the source.
    pub name: String,
    /// The addresses of the instructions and literal pools, starting with the entry point.
    pub code: Range<Addr>,
    /// The source line of the function's declarator.
    pub span: Option<Span>,
    /// Whether it is part of the runtime library or was generated by the compiler.
    pub is_library: bool,
    /// Whether it was optimised.
    pub is_optimized: bool,
    /// The calling convention.
    pub convention: Convention,
    /// The location of each argument word on entry.
    pub arguments: Vec<Location>,
    /// The result type.
    pub result_type: Option<TypeId>,
    /// The size of the result.
    pub result_words: u16,
    /// The location of the result on return.
    pub result: Location,
    /// The linkage words of the activation record.
    pub linkage: Vec<(LinkageRole, Location)>,
    /// The parameters and local variables, in order of declaration.
    pub variables: Vec<VariableInfo>,
    /// The generated slots and the nested functions. Of two items at one location, the later has
    /// the more specific description.
    pub generated: Vec<VariableInfo>,
    /// The location of the record with which the function pins its frame, if it has one.
    pub pin_record: Option<Location>,
    /// The causes for which the function pins its frame.
    pub pin_causes: Vec<PinCause>,
    pub(crate) scope_parents: Vec<Option<Scope>>,
    /// The addresses at which the scope changes, in ascending order.
    pub(crate) scope_starts: Vec<(Addr, Scope)>,
}

impl FunctionInfo {
    /// Iterates over the variables in scope at `address`, innermost first. The first variable with
    /// a given name shadows the others.
    pub fn variables_at(&self, address: Addr) -> impl Iterator<Item = &VariableInfo> {
        self.filter_by_scope(&self.variables, self.scope_at(address))
    }

    /// Iterates over the generated items in scope at `address`, innermost first.
    pub fn generated_at(&self, address: Addr) -> impl Iterator<Item = &VariableInfo> {
        self.filter_by_scope(&self.generated, self.scope_at(address))
    }

    /// Iterates over the variables that are visible in a nested function, innermost first.
    /// `definition` is that function's item in [`Self::generated`].
    pub fn variables_visible_in(
        &self,
        definition: &VariableInfo,
    ) -> impl Iterator<Item = &VariableInfo> + use<'_> {
        let position = definition.position;
        let variables = self.filter_by_scope(&self.variables, definition.scope);
        variables.filter(move |variable| variable.position <= position)
    }

    /// Returns the item with `role` in the function's outermost scope, if there is one.
    pub fn find_generated(&self, role: Role) -> Option<&VariableInfo> {
        self.filter_by_scope(&self.generated, Scope::default()).find(|item| item.role == Some(role))
    }

    fn scope_at(&self, address: Addr) -> Scope {
        let before = self.scope_starts.partition_point(|&(start, _)| start <= address);
        before.checked_sub(1).map_or(Scope::default(), |index| self.scope_starts[index].1)
    }

    /// Iterates over the `items` of the scope `innermost`, then those of each enclosing scope.
    fn filter_by_scope<'a>(
        &'a self,
        items: &'a [VariableInfo],
        innermost: Scope,
    ) -> impl Iterator<Item = &'a VariableInfo> + use<'a> {
        let enclosing =
            std::iter::successors(Some(innermost), |scope| self.scope_parents[scope.index()]);
        enclosing.flat_map(move |scope| items.iter().filter(move |item| item.scope == scope))
    }
}
