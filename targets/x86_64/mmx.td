// MMX and AMD's SSE4a, which only assembly uses.

// The instructions of SSE2 and SSSE3 that work on the 64-bit registers without their prefix.
foreach i = [PADDBrr, PADDWrr, PADDDrr, PADDQrr, PSUBBrr, PSUBWrr, PSUBDrr, PSUBQrr, PADDSBrr, PADDSWrr, PADDUSBrr,
             PADDUSWrr, PSUBSBrr, PSUBSWrr, PSUBUSBrr, PSUBUSWrr, PAVGBrr, PAVGWrr, PSADBWrr, PHADDWrr, PHADDDrr,
             PHADDSWrr, PHSUBWrr, PHSUBDrr, PHSUBSWrr, PSIGNBrr, PSIGNWrr, PSIGNDrr, PMULLWrr, PMULHWrr, PMULHUWrr,
             PMULHRSWrr, PMULUDQrr, PMADDWDrr, PMADDUBSWrr, PANDrr, PANDNrr, PORrr, PXORrr, PCMPEQBrr, PCMPEQWrr,
             PCMPEQDrr, PCMPGTBrr, PCMPGTWrr, PCMPGTDrr, PMINSWrr, PMINUBrr, PMAXSWrr, PMAXUBrr, PACKSSWBrr,
             PACKSSDWrr, PACKUSWBrr, PUNPCKLBWrr, PUNPCKLWDrr, PUNPCKLDQrr, PUNPCKHBWrr, PUNPCKHWDrr, PUNPCKHDQrr,
             PABSBrr, PABSWrr, PABSDrr, PSHUFBrr, PALIGNRrri, PSRLWrr, PSRLDrr, PSRLQrr, PSRAWrr, PSRADrr, PSLLWrr,
             PSLLDrr, PSLLQrr] in
  defm !toupper(i.Mnemonic)#mmx_ : BinaryForms<SSE, !and(i.Opcode, 0xFFFF), i.Mnemonic, VR64, VR64, false, i.Last>,
                                   Requires<i.Predicates>;

foreach i = [PSRLWri, PSRLDri, PSRLQri, PSRAWri, PSRADri, PSLLWri, PSLLDri, PSLLQri] in
  def !toupper(i.Mnemonic)#mmx_ri : ShiftRI<SSE, !and(i.Opcode, 0xFFFF), !getdagarg<int>(i.Fields, 0),
                                            i.Mnemonic, VR64>;

defm PSHUFWmmx_    : UnaryForms<SSE, 0x0F70, "pshufw", VR64, VR64, Imm8>;
defm PINSRWmmx_    : BinaryForms<SSE, 0x0FC4, "pinsrw", VR64, GR32, false, Imm8>;
def PEXTRWmmx_rri  : UnaryRR<SSE, 0x0FC5, "pextrw", GR32, VR64, Imm8>;
def PMOVMSKBmmx_rr : UnaryRR<SSE, 0x0FD7, "pmovmskb", GR32, VR64>;

defm MOVQmmx_    : UnaryForms<SSE, 0x0F6F, "movq", VR64, VR64>;
def MOVQmmx_mr   : StoreMR<SSE, 0x0F7F, "movq", VR64>;
def MOVQmmx_in   : UnaryRR<SSE, 0x0F6E, "movq", VR64, GR64, NoTrailer, 64>;
def MOVQmmx_out  : StoreRR<SSE, 0x0F7E, "movq", GR64, VR64, NoTrailer, 64>;
defm MOVDmmx_    : UnaryForms<SSE, 0x0F6E, "movd", VR64, GR32>;
def MOVDmmx_out  : StoreRR<SSE, 0x0F7E, "movd", GR32, VR64>;
def MOVDmmx_mr   : StoreMR<SSE, 0x0F7E, "movd", VR64>;
def MOVNTQmr     : StoreMR<SSE, 0x0FE7, "movntq", VR64>;
def MOVQ2DQrr    : UnaryRR<SSE, 0xF30FD6, "movq2dq", VR128, VR64>;
def MOVDQ2Qrr    : UnaryRR<SSE, 0xF20FD6, "movdq2q", VR64, VR128>;
def MASKMOVQrr   : ByteMaskedStore<SSE, 0x0FF7, "maskmovq", VR64>;

defm CVTPI2PS  : UnaryForms<SSE, 0x000F2A, "cvtpi2ps", VR128, VR64>;
defm CVTPI2PD  : UnaryForms<SSE, 0x660F2A, "cvtpi2pd", VR128, VR64>;
defm CVTPS2PI  : UnaryForms<SSE, 0x000F2D, "cvtps2pi", VR64, VR128>;
defm CVTPD2PI  : UnaryForms<SSE, 0x660F2D, "cvtpd2pi", VR64, VR128>;
defm CVTTPS2PI : UnaryForms<SSE, 0x000F2C, "cvttps2pi", VR64, VR128>;
defm CVTTPD2PI : UnaryForms<SSE, 0x660F2C, "cvttpd2pi", VR64, VR128>;

def EMMS  : Special<"emms", (seq 0x0F, 0x77)>;
def FEMMS : Special<"femms", (seq 0x0F, 0x0E)>;

//===--- SSE4a ---===//

// The length of a field of bits, and its position.
def BitField : Trailer<"i", (ins u8imm:$length, u8imm:$position), "$position, $length, ",
                       (seq (Byte $length), (Byte $position))>;

def EXTRQrr    : BinaryRR<SSE, 0x660F79, "extrq", VR128, VR128>;
def EXTRQri    : VectorInst<SSE, 0x660F78, 32, "extrq", (outs VR128:$dst), (ins VR128:$src1), "$dst", LegacyReg,
                            (ops 0, 0, $dst), BitField>, Tied;
def INSERTQrr  : BinaryRR<SSE, 0xF20F79, "insertq", VR128, VR128>;
def INSERTQrri : BinaryRR<SSE, 0xF20F78, "insertq", VR128, VR128, false, BitField>;
def MOVNTSSmr  : StoreMR<SSE, 0xF30F2B, "movntss", VR128>;
def MOVNTSDmr  : StoreMR<SSE, 0xF20F2B, "movntsd", VR128>;
