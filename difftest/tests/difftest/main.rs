//! Tests of the fuzzer, and differential tests that use its generators.

mod campaign;
mod conformance;
mod debugger;
mod ensemble;
mod external;
mod shrinking;
