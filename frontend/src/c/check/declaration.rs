//! Declarations of objects, functions and typedefs: storage, linkage and redeclaration.

use super::{CheckResult, Checker, Entity, InitializerState};
use crate::c::token::Name;
use crate::c::tree::{
    Attributes, Definition, Expr, ExprKind, Global, GlobalId, GlobalKind, InitializerItem, LocalId,
    Stmt,
};
use crate::c::types::{Signature, Type};
use crate::c::warn;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StorageClass {
    #[default]
    Unspecified,
    Typedef,
    Extern,
    Static,
    /// `auto` or `register`.
    Automatic,
}

/// One declarator combined with its specifiers.
#[derive(Debug)]
pub struct Declaration {
    pub name: Name,
    pub span: Span,
    pub ty: Type,
    pub storage: StorageClass,
    pub inline: bool,
    pub dynamic: bool,
    pub attributes: Attributes,
}

/// The entity that a declaration introduced.
#[derive(Clone, Copy)]
pub enum DeclaredEntity {
    Typedef,
    Function(GlobalId),
    Static(GlobalId),
    Local(LocalId),
    /// A new binding of the dynamic variable `GlobalId`, stored in `LocalId`.
    Binding(GlobalId, LocalId),
}

impl Checker<'_> {
    /// Declares the name in `declaration`. `is_definition` is true if a function body follows.
    pub fn declare_name(
        &mut self,
        declaration: &Declaration,
        is_definition: bool,
    ) -> CheckResult<DeclaredEntity> {
        let Declaration { name, span, ty, storage, dynamic, .. } = declaration;
        let (span, at_file_scope) = (*span, self.at_file_scope());
        let message = match storage {
            StorageClass::Automatic if at_file_scope => {
                "`auto` and `register` are not allowed at file scope"
            }
            _ if *dynamic && (ty.is_function() || *storage == StorageClass::Typedef) => {
                "only a variable can be `dynamic`"
            }
            StorageClass::Static if *dynamic && !at_file_scope => {
                "a `dynamic` local cannot be `static`"
            }
            StorageClass::Static | StorageClass::Extern if is_definition && !at_file_scope => {
                "a nested function cannot be `static` or `extern`"
            }
            StorageClass::Static | StorageClass::Extern if ty.is_variable_length() => {
                "a variable-length array cannot be `static` or `extern`"
            }
            _ => "",
        };
        if !message.is_empty() {
            return Err(self.report_error(span, message));
        }
        let declared = match storage {
            StorageClass::Typedef => return self.declare_typedef(declaration),
            _ if ty.is_function()
                && !at_file_scope
                && (is_definition || *storage == StorageClass::Automatic) =>
            {
                DeclaredEntity::Function(self.declare_nested_function(declaration)?)
            }
            _ if ty.is_function() => {
                DeclaredEntity::Function(self.declare_with_linkage(declaration, is_definition)?)
            }
            _ if at_file_scope || *storage == StorageClass::Extern => {
                DeclaredEntity::Static(self.declare_with_linkage(declaration, false)?)
            }
            StorageClass::Static => {
                DeclaredEntity::Static(self.add_private_global(name.clone(), ty.clone(), span))
            }
            _ if *dynamic => self.declare_dynamic_binding(declaration)?,
            _ => DeclaredEntity::Local(self.add_local(Some(name.clone()), ty.clone(), span)),
        };
        let entity = match declared {
            DeclaredEntity::Local(local) => Entity::Local(local),
            DeclaredEntity::Function(id)
            | DeclaredEntity::Static(id)
            | DeclaredEntity::Binding(id, _) => Entity::Global(id),
            DeclaredEntity::Typedef => unreachable!("a typedef has been bound"),
        };
        self.bind_name(name, entity, span).map(|()| declared)
    }

    fn declare_typedef(
        &mut self,
        Declaration { name, span, ty, .. }: &Declaration,
    ) -> CheckResult<DeclaredEntity> {
        if let Some(record) = ty.as_record() {
            record.alias.get_or_init(|| name.clone());
        }
        if ty.is_variably_modified() {
            self.begin_barrier(*span, false);
        }
        self.bind_name(name, Entity::Typedef(ty.clone()), *span).map(|()| DeclaredEntity::Typedef)
    }

    /// Adds a global that has no linkage.
    pub fn add_private_global(&mut self, name: Name, ty: Type, span: Span) -> GlobalId {
        let parent = self.functions.last().map(|function| function.global);
        self.unit.add_global(Global { parent, ..Global::new(name, ty, span) })
    }

    fn declare_nested_function(&mut self, declaration: &Declaration) -> CheckResult<GlobalId> {
        if let Some(&(Entity::Global(id), _)) = self.lookup_in_current_scope(&declaration.name)
            && self.unit[id].kind == GlobalKind::Nested
        {
            return self.merge_redeclaration(id, declaration, &declaration.ty).map(|()| id);
        }
        let id = self.add_private_global(
            declaration.name.clone(),
            declaration.ty.clone(),
            declaration.span,
        );
        self.unit[id].kind = GlobalKind::Nested;
        self.unit[id].attributes = declaration.attributes;
        Ok(id)
    }

    fn declare_dynamic_binding(
        &mut self,
        Declaration { name, span, ty, .. }: &Declaration,
    ) -> CheckResult<DeclaredEntity> {
        let Some(&id) =
            self.linkage_names.get(name).filter(|&&id| self.unit[id].kind == GlobalKind::Dynamic)
        else {
            let error = Diagnostic::error(
                *span,
                format!("`{name}` is not a dynamic variable, so it cannot be rebound"),
            );
            return Err(self.report(error.help(format!(
                "first declare `dynamic {};` at file scope",
                ty.format_declaration(name)
            ))));
        };
        let Global { ty: variable_type, span: previous_span, .. } = &self.unit[id];
        if !variable_type.is_compatible(ty) || ty.is_variable_length() {
            let message = format!(
                "this binding of `{name}` has type `{ty}`, but the variable has type `{variable_type}`"
            );
            return Err(self.report(
                Diagnostic::error(*span, message).secondary(*previous_span, "declared here"),
            ));
        }
        if let Some(&(_, previous_span)) = self.lookup_in_current_scope(name) {
            return Err(self.report_redeclaration(
                format!("`{name}` is declared twice"),
                *span,
                previous_span,
            ));
        }
        Ok(DeclaredEntity::Binding(
            id,
            self.add_local(Some(name.clone()), variable_type.composite(ty), *span),
        ))
    }

    /// Declares a name with internal or external linkage, merging it with any previous declaration.
    fn declare_with_linkage(
        &mut self,
        declaration: &Declaration,
        is_definition: bool,
    ) -> CheckResult<GlobalId> {
        let Declaration { name, span, storage, .. } = declaration;
        let mut ty = declaration.ty.clone();
        // Pre-ANSI programs declare `int printf();`, but a variadic call needs the prototype.
        if !is_definition
            && ty.as_signature().is_some_and(|declared_signature| !declared_signature.is_prototype)
            && warn::is_format_function(name)
        {
            ty = self.headers.find_prototype(name).map_or(ty, |prototype| prototype.ty);
        }
        let kind = match declaration {
            Declaration { dynamic: true, .. } => GlobalKind::Dynamic,
            Declaration { inline: true, storage: StorageClass::Unspecified, .. } => {
                GlobalKind::Inline
            }
            _ => GlobalKind::Plain,
        };
        self.record_own_function(name, &ty);
        let Some(&id) = self.linkage_names.get(name) else {
            let (is_external, attributes) =
                (*storage != StorageClass::Static, declaration.attributes);
            let id = self.unit.add_global(Global {
                kind,
                is_external,
                attributes,
                ..Global::new(name.clone(), ty, *span)
            });
            self.linkage_names.insert(name.clone(), id);
            return Ok(id);
        };
        self.merge_redeclaration(id, declaration, &ty)?;
        let global = &mut self.unit[id];
        let (previous_span, previous_kind) = (global.span, global.kind);
        if (previous_kind == GlobalKind::Dynamic) != declaration.dynamic {
            return Err(self.report_redeclaration(
                format!("only one declaration of `{name}` is `dynamic`"),
                *span,
                previous_span,
            ));
        }
        if *storage == StorageClass::Static
            && global.is_external
            && previous_kind != GlobalKind::Implicit
        {
            return Err(self.report_redeclaration(
                format!("`static` declaration of `{name}` follows a non-static declaration"),
                *span,
                previous_span,
            ));
        }
        global.is_external &= *storage != StorageClass::Static;
        global.kind = if previous_kind == kind { kind } else { GlobalKind::Plain };
        Ok(id)
    }

    /// Adds `name` to `own_functions` if calls to it were assumed to be to the library, but its
    /// declared type `ty` differs from the library's and returns `int` or `void`, as C89 assumes.
    fn record_own_function(&mut self, name: &Name, ty: &Type) {
        if self.assumed_library_names.contains(name)
            && self.linkage_names.get(name).is_none_or(|&id| !self.unit[id].ty.is_compatible(ty))
            && let Some(actual) = ty.as_signature()
            && actual.result.pointee().is_none()
            && can_adapt_implicit_calls(&Signature::without_prototype(Type::INT), actual)
        {
            self.own_functions.insert(name.clone());
        }
    }

    /// Merges a redeclaration of type `ty` into the global `id`.
    fn merge_redeclaration(
        &mut self,
        id: GlobalId,
        declaration: &Declaration,
        ty: &Type,
    ) -> CheckResult<()> {
        let Declaration { name, span, attributes, .. } = declaration;
        let global = &mut self.unit[id];
        global.attributes = global.attributes.merge(*attributes);
        let is_implicit = global.kind == GlobalKind::Implicit;
        let signatures = global.ty.as_signature().zip(ty.as_signature());
        if global.ty.is_compatible(ty) {
            global.ty = global.ty.composite(ty);
        } else if is_implicit
            && signatures.is_some_and(|(assumed, actual)| can_adapt_implicit_calls(assumed, actual))
        {
            global.ty = ty.clone();
        } else {
            let (previous, current) =
                (global.ty.format_declaration(name), ty.format_declaration(name));
            let error = if signatures.is_some_and(|(a, b)| !a.modes().eq(b.modes())) {
                Diagnostic::error(
                    *span,
                    format!("the parameter modes of `{current}` differ from those of `{previous}`"),
                )
            } else {
                Diagnostic::error(*span, format!("`{current}` conflicts with `{previous}`"))
            };
            let note = if is_implicit {
                "implicitly declared by this call; add a prototype above it"
            } else {
                "previous declaration"
            };
            let error = error.secondary(global.span, note);
            return Err(self.report(error));
        }
        Ok(())
    }

    /// Records that the declaration at `span` defines the global `id`.
    pub fn define_global(
        &mut self,
        id: GlobalId,
        definition: Definition,
        span: Span,
    ) -> CheckResult<()> {
        let global = &mut self.unit[id];
        if let Definition::Data(_) | Definition::Function = global.definition {
            let (message, previous_span) =
                (format!("`{}` is defined twice", global.name), global.span);
            return Err(self.report_redeclaration(message, span, previous_span));
        }
        (global.definition, global.span) = (definition, span);
        Ok(())
    }

    /// Returns the state for parsing the initialiser of `declared`.
    pub fn begin_initializer(
        &mut self,
        declared: DeclaredEntity,
        span: Span,
    ) -> CheckResult<InitializerState> {
        match declared {
            DeclaredEntity::Typedef | DeclaredEntity::Function(_) => {
                Err(self.report_error(span, "only a variable can have an initialiser"))
            }
            DeclaredEntity::Static(id)
                if !self.at_file_scope() && self.unit[id].parent.is_none() =>
            {
                Err(self.report_error(
                    span,
                    "an `extern` variable cannot be initialised inside a function",
                ))
            }
            DeclaredEntity::Static(id) => {
                self.begin_object_initializer(self.unit[id].ty.clone(), true, span)
            }
            DeclaredEntity::Local(local) | DeclaredEntity::Binding(_, local) => {
                self.begin_object_initializer(self.unit[local].ty.clone(), false, span)
            }
        }
    }

    /// Completes `declaration`, and appends the code that it executes to `statements`.
    pub fn end_declaration(
        &mut self,
        declaration: &Declaration,
        declared: DeclaredEntity,
        initializer: Option<(Type, Vec<InitializerItem>)>,
        statements: &mut Vec<Stmt>,
    ) -> CheckResult<()> {
        let span = declaration.span;
        match declared {
            DeclaredEntity::Typedef | DeclaredEntity::Function(_) => {}
            DeclaredEntity::Static(id) => {
                let is_local = self.unit[id].parent.is_some();
                if let Some((ty, items)) = initializer {
                    self.unit[id].ty = ty;
                    let data = self.evaluate_static_data(&items)?;
                    self.define_global(id, data, span)?;
                } else if declaration.storage != StorageClass::Extern && !self.unit[id].is_defined()
                {
                    self.define_global(id, Definition::Tentative, span)?;
                }
                statements.extend(is_local.then_some(Stmt::Static(id)));
            }
            DeclaredEntity::Local(local) => {
                self.end_local_declaration(local, initializer, statements)?
            }
            DeclaredEntity::Binding(id, local) => {
                let initializer =
                    initializer.unwrap_or_else(|| (self.unit[local].ty.clone(), Vec::new()));
                self.end_local_declaration(local, Some(initializer), statements)?;
                self.begin_barrier(span, true);
                statements.push(Stmt::Bind(id, local));
            }
        }
        Ok(())
    }

    fn end_local_declaration(
        &mut self,
        local: LocalId,
        initializer: Option<(Type, Vec<InitializerItem>)>,
        statements: &mut Vec<Stmt>,
    ) -> CheckResult<()> {
        if let Some((ty, items)) = initializer {
            self.unit[local].ty = ty;
            statements.push(Stmt::Initialize(local, items));
        }
        let (ty, span) = (self.unit[local].ty.clone(), self.unit[local].span);
        self.require_complete(&ty, "this variable", span)?;
        if ty.is_variably_modified() {
            self.begin_barrier(span, ty.is_variable_length());
        }
        statements.extend(ty.is_variable_length().then_some(Stmt::AllocateVla(local)));
        Ok(())
    }

    /// Creates the anonymous object for `(type){...}`. It has static storage at file scope and in a
    /// static initialiser.
    pub fn check_compound_literal(
        &mut self,
        ty: Type,
        items: Vec<InitializerItem>,
        span: Span,
    ) -> CheckResult<Expr> {
        if !self.at_file_scope() && !self.in_static_initializer {
            let local = self.add_local(None, ty.clone(), span);
            return Ok(Expr::new(ExprKind::CompoundLiteral(local, items), ty, span));
        }
        let id = self.add_private_global("literal".into(), ty, span);
        self.unit[id].kind = GlobalKind::Literal;
        self.unit[id].definition = self.evaluate_static_data(&items)?;
        Ok(self.reference_global(id, span))
    }
}

/// Returns true if calls checked against the implicit signature `assumed` can be adapted to
/// `actual`.
fn can_adapt_implicit_calls(assumed: &Signature, actual: &Signature) -> bool {
    let same_result =
        actual.result.is_void() || actual.result.has_same_representation(&assumed.result);
    same_result && actual.modes().next().is_none()
}
