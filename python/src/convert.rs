//! Conversions between Python objects and the library's types.

use lc3jit::frontend::asm::parse_register;
use lc3jit::source::SourceMap;
use lc3jit::{Addr, BuildError, Convention, Diagnostic, Program, Reg, Severity};
use pyo3::call::PyCallArgs;
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;

pub type Object<'py> = Bound<'py, PyAny>;

/// Returns an instance of the class `class_name` of `lc3jit._results`, created from `fields`.
pub fn create_object<'py>(
    py: Python<'py>,
    class_name: &str,
    fields: impl PyCallArgs<'py>,
) -> PyResult<Object<'py>> {
    py.import("lc3jit._results")?.getattr(class_name)?.call1(fields)
}

/// Converts `diagnostics`, whose spans refer to `sources`.
pub fn convert_diagnostics<'a, 'py>(
    py: Python<'py>,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    sources: &SourceMap,
) -> PyResult<Vec<Object<'py>>> {
    let convert = |diagnostic: &Diagnostic| {
        let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
        let location = diagnostic.span.map(|span| sources.locate(span));
        let (file, line) = location.map(|it| (it.path.as_os_str(), it.line)).unzip();
        let rendered = diagnostic.render(sources, false);
        create_object(py, "Diagnostic", (severity, &diagnostic.message, file, line, rendered))
    };
    diagnostics.into_iter().map(convert).collect()
}

/// Returns the exception `class_name` for `diagnostics`, whose spans refer to `sources`.
pub fn create_exception<'a>(
    py: Python,
    class_name: &str,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    sources: &SourceMap,
) -> PyErr {
    convert_diagnostics(py, diagnostics, sources)
        .and_then(|diagnostics| create_object(py, class_name, (diagnostics,)))
        .map_or_else(|error| error, PyErr::from_value)
}

/// Calls `build` without the GIL, and converts its error to a `BuildError` exception.
pub fn run_build<T: Send>(
    py: Python,
    build: impl Send + FnOnce() -> Result<T, BuildError>,
) -> PyResult<T> {
    py.detach(build)
        .map_err(|it| create_exception(py, "BuildError", it.diagnostics.iter(), &it.sources))
}

/// Converts `value`, a signed or unsigned 16-bit integer, to a word.
pub fn convert_word(value: i64) -> PyResult<u16> {
    (u16::try_from(value).or_else(|_| i16::try_from(value).map(i16::cast_unsigned)))
        .map_err(|_| PyValueError::new_err(format!("{value} does not fit in a 16-bit word")))
}

/// Converts `address`: an integer, or a label of `program` with an optional offset.
pub fn convert_address(address: &Object, program: &Program) -> PyResult<Addr> {
    let Ok(text) = address.cast::<PyString>() else {
        return convert_word(address.extract()?).map(Addr);
    };
    let text = text.to_str()?;
    let create_error = || PyKeyError::new_err(format!("the program has no label `{text}`"));
    program.address(text).ok_or_else(create_error)
}

/// Converts `register`: an index from 0 to 7, or a name such as `R0`.
pub fn convert_register(register: &Object) -> PyResult<Reg> {
    let reg = match register.cast::<PyString>() {
        Ok(name) => parse_register(name.to_str()?),
        Err(_) => usize::try_from(register.extract::<i64>()?)
            .ok()
            .and_then(|it| Reg::ALL.get(it).copied()),
    };
    reg.ok_or_else(|| PyValueError::new_err(format!("{register} is not a register, R0 to R7")))
}

/// Converts the optional `name` of a calling convention.
pub fn convert_convention(name: Option<&str>) -> PyResult<Option<Convention>> {
    let convention = name.map(str::parse).transpose();
    convention.map_err(|error| PyValueError::new_err(format!("convention: {error}")))
}
