//! Finds the activations of the functions that enclose a nested function.
//!
//! The search does not depend on the program's scheme for non-local access. An activation that has
//! a static link is followed to the environment to which the link points. Any other activation was
//! called directly, so its static ancestors are among its caller and its caller's. The display is
//! never read, because it describes only the innermost activation.

use lc3_frontend::debug_info::{FunctionInfo, Location, VariableInfo};
use lc3_frontend::ir::Role;
use lc3_interp::Addr;

use super::{Activation, FrameScope, Storage};

impl FrameScope<'_> {
    /// Returns the scope of the activation of `ancestor` that encloses this activation. If that is
    /// unknown, the result has no base, so only its variables at fixed addresses are available.
    pub fn find_ancestor(&self, ancestor: &FunctionInfo) -> Self {
        let found = self.with_callers(|callers| self.follow_static_chain(ancestor, callers));
        let activation = found.flatten().unwrap_or(Activation::suspended_in(ancestor, None));
        Self { activation, ..*self }
    }

    /// Returns the scope of the innermost enclosing activation that has one of the variables
    /// `names`, if every name has the same meaning there. Otherwise returns this scope.
    pub fn find_declaring_scope(&self, names: &[&str]) -> Self {
        let is_named = |variable: &&VariableInfo| names.contains(&variable.name.as_str());
        let Some(innermost) = self.variables().chain(self.nonlocal_variables()).find(is_named)
        else {
            return *self;
        };
        let owner = self.find_owner(innermost);
        let is_same_variable = |name: &&str| {
            let [own, outer] =
                [self, &owner].map(|scope| scope.find_variable(name).map(std::ptr::from_ref));
            own == outer && self.find_variable(name).is_none_or(|it| it.binding_cell.is_none())
        };
        let is_on_stack = |mut callers: &mut dyn Iterator<Item = Activation>| {
            (&mut callers).any(|it| it == owner.activation)
        };
        if names.iter().all(is_same_variable) && self.with_callers(is_on_stack) == Some(true) {
            owner
        } else {
            *self
        }
    }

    /// Returns the enclosing activation of `ancestor`. `callers` are this activation's callers,
    /// innermost first.
    fn follow_static_chain(
        &self,
        ancestor: &FunctionInfo,
        callers: &mut dyn Iterator<Item = Activation>,
    ) -> Option<Activation> {
        let index = self.index;
        let mut callers = callers.filter(|caller| !index.is_helper(caller.pc));
        let mut current = Self { stack: None, ..*self };
        loop {
            let function = current.function()?;
            if function.code == ancestor.code {
                return Some(current.activation);
            }
            let (parent, _) = index.enclosing_functions(function).next()?;
            current.activation = match current.find_static_link() {
                Some(storage) => {
                    let link = current.read_pointer(storage).filter(|link| link.0 != 0)?;
                    let is_target = |&activation: &Activation| {
                        let scope = Self { activation, ..current };
                        parent.code.contains(&activation.pc)
                            && scope.find_environment() == Some(link)
                    };
                    callers.find(is_target).or_else(|| derive_activation(parent, link))?
                }
                // Inlining and tail calls remove callers.
                None if function.is_optimized => return None,
                None => callers.next().filter(|caller| {
                    index.function_at(caller.pc).is_some_and(|it| index.is_within(it, parent))
                })?,
            };
        }
    }

    /// Returns the storage of the function's static link, or `None` if it has no link.
    fn find_static_link(&self) -> Option<Storage> {
        let function = self.function()?;
        if let Some(link) = function.find_generated(Role::StaticLink) {
            return Some(self.find_storage(link));
        }
        let copy = function.find_generated(Role::EnvironmentLink)?.location;
        let is_stored =
            self.index.get_prologue(function).is_initialized(copy, 1, self.activation.pc);
        is_stored.then(|| self.resolve_location(copy))
    }

    fn find_environment(&self) -> Option<Addr> {
        let environment = self.function()?.find_generated(Role::Environment)?;
        self.resolve_location(environment.location).address()
    }
}

/// Returns the activation of `function` whose environment is at `environment`, for a record on
/// another coroutine's stack. Returns `None` if the environment may belong to an inlined copy.
fn derive_activation(function: &FunctionInfo, environment: Addr) -> Option<Activation> {
    let location = function.find_generated(Role::Environment)?.location;
    let Location::Frame(offset) = location else { return None };
    let base = environment.offset((offset as i16).wrapping_neg());
    (!function.is_optimized).then(|| Activation::suspended_in(function, Some(base)))
}
