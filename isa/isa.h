/* SPDX-License-Identifier: MIT */
/* The DPU's instruction set: decoding, encoding and printing. docs/assembly.md describes it. */
#ifndef DPU_ISA_H
#define DPU_ISA_H

#include "common/types.h"

/* Each list gives an enum and the names in the source text. */
/* clang-format off */
#define DPU_OPCODES(X) \
	X(ADD, add) X(ADDC, addc) X(SUB, sub) X(SUBC, subc) X(RSUB, rsub) X(RSUBC, rsubc) \
	X(AND, and) X(NAND, nand) X(ANDN, andn) X(OR, or) X(NOR, nor) X(ORN, orn) \
	X(XOR, xor) X(NXOR, nxor) X(HASH, hash) X(CMPB4, cmpb4) \
	X(LSL, lsl) X(LSL1, lsl1) X(LSLX, lslx) X(LSL1X, lsl1x) \
	X(LSR, lsr) X(LSR1, lsr1) X(LSRX, lsrx) X(LSR1X, lsr1x) \
	X(ASR, asr) X(ROL, rol) X(ROR, ror) \
	X(LSL_ADD, lsl_add) X(LSL_SUB, lsl_sub) X(LSR_ADD, lsr_add) X(ROL_ADD, rol_add) \
	X(CLZ, clz) X(CLO, clo) X(CLS, cls) X(CAO, cao) X(SATS, sats) \
	X(EXTUB, extub) X(EXTUH, extuh) X(EXTSB, extsb) X(EXTSH, extsh) \
	X(MUL_UL_UL, mul_ul_ul) X(MUL_UL_UH, mul_ul_uh) X(MUL_UH_UL, mul_uh_ul) \
	X(MUL_UH_UH, mul_uh_uh) X(MUL_SL_UL, mul_sl_ul) X(MUL_SL_UH, mul_sl_uh) \
	X(MUL_SH_UL, mul_sh_ul) X(MUL_SH_UH, mul_sh_uh) X(MUL_SL_SL, mul_sl_sl) \
	X(MUL_SL_SH, mul_sl_sh) X(MUL_SH_SL, mul_sh_sl) X(MUL_SH_SH, mul_sh_sh) \
	X(MUL_STEP, mul_step) X(DIV_STEP, div_step) X(MOVD, movd) X(SWAPD, swapd) \
	X(LBU, lbu) X(LBS, lbs) X(LHU, lhu) X(LHS, lhs) X(LW, lw) X(LD, ld) \
	X(SB, sb) X(SH, sh) X(SW, sw) X(SD, sd) \
	X(SB_ID, sb_id) X(SH_ID, sh_id) X(SW_ID, sw_id) X(SD_ID, sd_id) \
	X(LDMA, ldma) X(LDMAI, ldmai) X(SDMA, sdma) \
	X(CALL, call) X(ACQUIRE, acquire) X(RELEASE, release) X(BOOT, boot) X(RESUME, resume) \
	X(CLR_RUN, clr_run) X(READ_RUN, read_run) X(STOP, stop) X(FAULT, fault) X(NOP, nop) \
	X(TELL, tell) X(TIME, time) X(TIME_CFG, time_cfg)

#define DPU_CONDITIONS(X) \
	X(FALSE, false) X(TRUE, true) X(Z, z) X(NZ, nz) X(XZ, xz) X(XNZ, xnz) \
	X(PL, pl) X(MI, mi) X(E, e) X(O, o) \
	X(SZ, sz) X(SNZ, snz) X(SPL, spl) X(SMI, smi) X(SE, se) X(SO, so) \
	X(C, c) X(NC, nc) X(OV, ov) X(NOV, nov) X(LTU, ltu) X(GEU, geu) \
	X(LTS, lts) X(GES, ges) X(LES, les) X(GTS, gts) X(LEU, leu) X(GTU, gtu) \
	X(XLES, xles) X(XGTS, xgts) X(XLEU, xleu) X(XGTU, xgtu) \
	X(NC5, nc5) X(NC6, nc6) X(NC7, nc7) X(NC8, nc8) X(NC9, nc9) \
	X(NC10, nc10) X(NC11, nc11) X(NC12, nc12) X(NC13, nc13) X(NC14, nc14) \
	X(MAX, max) X(NMAX, nmax) X(SH32, sh32) X(NSH32, nsh32) X(SMALL, small) X(LARGE, large)

#define DPU_OPCODE_ENUMERATOR(symbol, name) DPU_OP_##symbol,
#define DPU_CONDITION_ENUMERATOR(symbol, name) DPU_CC_##symbol,

enum dpu_opcode { DPU_OPCODES(DPU_OPCODE_ENUMERATOR) DPU_NR_OPCODES };
enum dpu_condition { DPU_CONDITIONS(DPU_CONDITION_ENUMERATOR) DPU_NR_CONDITIONS };
/* clang-format on */

/* Numbers 0 to 23 are the writable registers. */
enum dpu_register {
	DPU_REG_ZERO = 24,
	DPU_REG_ONE,
	DPU_REG_LNEG,
	DPU_REG_MNEG,
	DPU_REG_ID,
	DPU_REG_ID2,
	DPU_REG_ID4,
	DPU_REG_ID8,
	/* Not a register: the operand is the instruction's immediate. */
	DPU_REG_IMMEDIATE,
};

enum dpu_destination {
	/* There is no result, or it goes to `zero`. */
	DPU_DEST_NONE,
	DPU_DEST_REGISTER,
	/* A 32-bit result widened into a pair: `.u` and `.s`. */
	DPU_DEST_PAIR_UNSIGNED,
	DPU_DEST_PAIR_SIGNED,
	/* A result of 64 bits: ld, movd, swapd, mul_step and div_step. */
	DPU_DEST_PAIR,
};

/* What an instruction does with its condition. */
enum dpu_action {
	DPU_ACTION_NONE,
	DPU_ACTION_SET,
	DPU_ACTION_JUMP,
};

/**
 * struct dpu_instruction - an instruction, with the encoding's irregularities taken out
 * @opcode: enum dpu_opcode. `sub rc, imm, ra` is RSUB with an immediate @rb, and likewise subc.
 * @destination: enum dpu_destination
 * @rc: the destination register; of a pair, the even one, which is the high half
 * @ra: the first source, the one that conditions test: always a register, DPU_REG_ZERO if there
 *	is none. The base of a load or store; the WRAM or IRAM address of a DMA; the register that
 *	lsl_add and its kin shift. Also the register of the forms that have a 32-bit immediate and
 *	encode their only source in the field of rb.
 * @rb: the second source: a register or DPU_REG_IMMEDIATE; DPU_REG_ZERO if there is none. The
 *	value of a store; the MRAM address of a DMA; the even register of a source pair.
 * @shift: of lsl_add and its kin, mul_step and div_step. A plain shift has its count in @rb.
 * @condition: enum dpu_condition; DPU_CC_FALSE where @action is DPU_ACTION_NONE
 * @action: enum dpu_action. A jump's condition may be DPU_CC_FALSE too.
 * @bounded: @ra is a bounded pointer
 * @big_endian: of a load or store
 * @target: of a jump, as encoded: not yet reduced to the size of IRAM
 * @immediate: extended to 32 bits. The value of @rb if that is DPU_REG_IMMEDIATE, as it is for
 *	       call's offset, fault's code and acquire, boot and their kin; a DMA's length field.
 * @offset: of a load or store
 */
struct dpu_instruction {
	u8 opcode;
	u8 destination;
	u8 rc;
	u8 ra;
	u8 rb;
	u8 shift;
	u8 condition;
	u8 action;
	bool bounded;
	bool big_endian;
	u16 target;
	u32 immediate;
	s32 offset;
};

/* Returns false for an undefined word, such as 0. Bits 63 to 48 are ignored. */
bool dpu_decode(u64 word, struct dpu_instruction *instruction);

#define DPU_INSTRUCTION_TEXT_SIZE 80

/* Writes the text that dpu-as turns into @word; a `.quad` directive if it is undefined. */
void dpu_format_instruction(u64 word, char text[DPU_INSTRUCTION_TEXT_SIZE]);

#endif
