//! A C compiler, assembler and linker for the LC-3.

pub mod abi;
pub mod asm;
pub mod build;
pub mod c;
mod codegen;
pub mod debug_info;
pub mod diagnostic;
pub mod disasm;
pub mod ir;
mod link;
mod object;
pub mod opt;
pub mod program;
pub mod runtime;
pub mod source;
pub mod spelling;
pub mod text;
