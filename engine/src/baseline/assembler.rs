//! Labels, addressing modes and listings for Cranelift's x86-64 instruction encoder.

use std::fmt::{Display, Write};

use cranelift_assembler_x64::{
    Amode, AmodeOffsetPlusKnownOffset, Registers, Scale, gpr::enc, inst,
};
pub use enc::{R8, R9, R10, R11, R12, R13, R14, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI};

use crate::backend::HostCode;

/// The size in bytes of a large region, so that the buffer seldom grows.
const INITIAL_CAPACITY: usize = 1 << 14;

/// The hardware encoding of a general-purpose register.
pub type HostRegister = u8;

/// Selects hardware registers as the encoder's operand types.
#[derive(Clone, Copy, Debug)]
pub struct HostRegisters;

impl Registers for HostRegisters {
    type ReadGpr = HostRegister;
    type ReadWriteGpr = HostRegister;
    type WriteGpr = HostRegister;
    type ReadXmm = HostRegister;
    type ReadWriteXmm = HostRegister;
    type WriteXmm = HostRegister;
}

/// Appends instructions to an [`Assembler`]. The names are the encoder's: a mnemonic and an operand
/// form. The destination is the first operand.
macro_rules! emit {
    ($assembler:expr, $($name:ident($($operand:expr),*));+ $(;)?) => {{
        use $crate::baseline::assembler::HostRegisters;
        $(
            let instruction =
                cranelift_assembler_x64::inst::$name::<HostRegisters>::new($($operand),*);
            $assembler.append(instruction, |bytes| instruction.encode(bytes));
        )+
    }};
}
pub(super) use emit;

/// Returns the memory operand `[base + displacement]`.
pub fn address_field(base: HostRegister, displacement: i32) -> Amode<HostRegister> {
    let simm32 = AmodeOffsetPlusKnownOffset { simm32: displacement.into(), offset: None };
    Amode::ImmReg { base, simm32, trap: None }
}

/// Returns the memory operand `[base + displacement + index * scale]`.
pub fn address_element(
    base: HostRegister,
    displacement: i32,
    index: HostRegister,
    scale: Scale,
) -> Amode<HostRegister> {
    let (index, simm32) = (index.into(), displacement.into());
    Amode::ImmRegRegShift { base, index, scale, simm32, trap: None }
}

/// Returns the memory operand `[a + b]`. R13 as the base would need a displacement.
pub fn address_sum(a: HostRegister, b: HostRegister) -> Amode<HostRegister> {
    let (base, index) = if a == R13 { (b, a) } else { (a, b) };
    address_element(base, 0, index, Scale::One)
}

/// A condition on the host's flags.
#[derive(Clone, Copy)]
pub enum Condition {
    Zero,
    NotZero,
    Sign,
    NotSign,
    Less,
    LessOrEqual,
    Greater,
    Below,
    AboveOrEqual,
}

#[derive(Clone, Copy)]
pub struct Label(usize);

/// A buffer of position-independent code.
pub struct Assembler {
    bytes: Vec<u8>,
    /// The offset of each label, once it is bound.
    label_offsets: Vec<Option<usize>>,
    /// The end offset and the target of each jump.
    jumps: Vec<(usize, Label)>,
    /// The code as text, if a listing was requested.
    listing: Option<String>,
}

impl Assembler {
    /// Creates an empty buffer, which also records the code as text if `verbose` is true.
    pub fn new(verbose: bool) -> Assembler {
        let listing = verbose.then(String::new);
        let bytes = Vec::with_capacity(INITIAL_CAPACITY);
        Assembler { bytes, label_offsets: Vec::new(), jumps: Vec::new(), listing }
    }

    /// Returns the offset of the next instruction.
    pub fn offset(&self) -> usize {
        self.bytes.len()
    }

    /// Appends the bytes that `encode` writes, and lists them as `text`.
    #[inline]
    pub fn append(&mut self, text: impl Display, encode: impl FnOnce(&mut Vec<u8>)) {
        encode(&mut self.bytes);
        self.write_line(format_args!("  {text}"));
    }

    /// Appends `line` to the listing, if there is one.
    #[inline]
    pub fn write_line(&mut self, line: impl Display) {
        if let Some(listing) = &mut self.listing {
            writeln!(listing, "{line}").expect("writing to a string succeeds");
        }
    }

    pub fn create_label(&mut self) -> Label {
        self.label_offsets.push(None);
        Label(self.label_offsets.len() - 1)
    }

    /// Binds `label` to the next instruction.
    pub fn bind_label(&mut self, label: Label) {
        self.label_offsets[label.0] = Some(self.offset());
        self.write_line(format_args!("label{}:", label.0));
    }

    /// Copies `source` to `destination`, unless they are the same register.
    pub fn emit_move(&mut self, destination: HostRegister, source: HostRegister) {
        if destination != source {
            emit!(self, movl_rm(destination, source));
        }
    }

    /// Copies `source` to `destination` if `condition` holds.
    pub fn emit_conditional_move(
        &mut self,
        condition: Condition,
        destination: HostRegister,
        source: HostRegister,
    ) {
        match condition {
            Condition::Zero => emit!(self, cmovel_rm(destination, source)),
            Condition::NotZero => emit!(self, cmovnel_rm(destination, source)),
            Condition::Sign => emit!(self, cmovsl_rm(destination, source)),
            Condition::NotSign => emit!(self, cmovnsl_rm(destination, source)),
            Condition::Less => emit!(self, cmovll_rm(destination, source)),
            Condition::LessOrEqual => emit!(self, cmovlel_rm(destination, source)),
            Condition::Greater => emit!(self, cmovgl_rm(destination, source)),
            Condition::Below => emit!(self, cmovbl_rm(destination, source)),
            Condition::AboveOrEqual => emit!(self, cmovael_rm(destination, source)),
        }
    }

    /// Appends a jump to `label`, with a 32-bit displacement. It is taken unless there is a
    /// `condition` and it is false.
    pub fn emit_jump(&mut self, condition: impl Into<Option<Condition>>, label: Label) {
        macro_rules! encode {
            ($name:ident) => {{
                let jump = inst::$name::new(0);
                let mnemonic = stringify!($name).trim_end_matches("_d32");
                self.append(format_args!("{mnemonic} label{}", label.0), |bytes| jump.encode(bytes))
            }};
        }
        match condition.into() {
            None => encode!(jmp_d32),
            Some(Condition::Below) => encode!(jb_d32),
            Some(Condition::Zero) => encode!(je_d32),
            Some(Condition::NotZero) => encode!(jne_d32),
            Some(Condition::Sign) => encode!(js_d32),
            Some(Condition::NotSign) => encode!(jns_d32),
            Some(Condition::Less) => encode!(jl_d32),
            Some(Condition::LessOrEqual) => encode!(jle_d32),
            Some(Condition::Greater) => encode!(jg_d32),
            Some(Condition::AboveOrEqual) => encode!(jae_d32),
        }
        self.jumps.push((self.offset(), label));
    }

    pub fn emit_return(&mut self) {
        let instruction = inst::retq_zo::new();
        self.append(instruction, |bytes| instruction.encode(bytes));
    }

    /// Resolves the jumps and returns the code.
    pub fn finish(mut self) -> HostCode {
        for (end, label) in self.jumps {
            let target = self.label_offsets[label.0].expect("every jump's label is bound");
            let displacement = target as i32 - end as i32;
            self.bytes[end - size_of::<i32>()..end].copy_from_slice(&displacement.to_le_bytes());
        }
        let assembly = self.listing.unwrap_or_default();
        HostCode { bytes: self.bytes, assembly, ..HostCode::default() }
    }
}
