// A test bench for the PicoRV32 core, as the computer of rv32im.td with 64 KiB of memory. It prints the console, or
// with `+trace` what `dagsmith cosim` reads.
//
//   dagsmith cc --target rv32im.td -g -c main.c
//   dagsmith link main.o --target rv32im.td --memory any:0:64K -o main.elf
//   dagsmith link main.o --target rv32im.td --memory any:0:64K --format readmemh -o program.hex
//   iverilog -DRISCV_FORMAL picorv32_bench.v picorv32.v -o bench
//   vvp -n bench +trace | dagsmith cosim main.elf - --target rv32im.td --memory any:0:64K

module bench;
  reg clock = 0, runs = 0, traces;
  reg [31:0] memory[0:16383];
  integer at;

  initial begin
    for (at = 0; at < 16384; at = at + 1) memory[at] = 0;
    $readmemh("program.hex", memory);
    traces = $test$plusargs("trace");
    #10 runs = 1;
    #2000000 $display("TIMEOUT");
    $finish;
  end
  always #1 clock = !clock;

  wire asks, has_trapped, retires;
  wire [31:0] address, data, pc, result, stored_at, stored;
  wire [4:0] register;
  wire [3:0] strobes, stored_bytes;

  picorv32 #(.ENABLE_FAST_MUL(1), .ENABLE_DIV(1), .BARREL_SHIFTER(1)) core (
    .clk(clock), .resetn(runs), .trap(has_trapped), .mem_valid(asks), .mem_ready(asks), .mem_addr(address),
    .mem_wdata(data), .mem_wstrb(strobes), .mem_rdata(memory[address[15:2]]),
    .rvfi_valid(retires), .rvfi_pc_rdata(pc), .rvfi_rd_addr(register), .rvfi_rd_wdata(result),
    .rvfi_mem_addr(stored_at), .rvfi_mem_wmask(stored_bytes), .rvfi_mem_wdata(stored));

  always @(posedge clock) begin
    if (retires && traces) begin
      $write("%h", pc);
      if (register) $write(" x%0d=%h", register, result);
      if (stored_bytes) begin
        $write(" [%h]=", stored_at);
        for (at = 3; at >= 0; at = at - 1) $write("%h", stored_bytes[at] ? stored[8 * at +: 8] : 8'hxx);
      end
      $display;
    end
    if (runs && has_trapped) $finish;
    if (asks && strobes)
      case (address)
        32'h10000000: if (!traces) $write("%c", data[7:0]);
        32'h10000004: $finish;
        default: for (at = 0; at < 4; at = at + 1) if (strobes[at]) memory[address[15:2]][8 * at +: 8] <= data[8 * at +: 8];
      endcase
  end
endmodule
