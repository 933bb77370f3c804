// Devices that a program reaches through addresses. Their hooks are written like `Semantics`, but see the device's
// registers and variables in place of the CPU's.

// Something that a device remembers.
class DeviceVariable<string name, int width, int initial = 0> {
  // What the hooks call it.
  string Name = name;
  // The number of bits, up to 64. A single one is a `bool`.
  int Width = width;
  // Its value at the start.
  int Initial = initial;
}

// A variable that has an address. Without hooks, a load gives what was last stored.
class DeviceRegister<string name, int offset, int bytes, code read = "", code write = "">
    : DeviceVariable<name, !mul(8, bytes)> {
  // Its distance from the device's address.
  int Offset = offset;
  // Its size, from 1 to 8. Where memory counts words, it takes as many as it needs.
  int Bytes = bytes;
  // Returns what a load gets.
  code Read = read;
  // Does what a store of `Value` does. Where only some bytes are stored, the others are those of the variable.
  code Write = write;
}

// A wire from a device to the CPU. Several devices may share a number.
class InterruptLine<int number, code request, code acknowledge = ""> {
  // Its bit in `interruptLines()`, from 0 to 63.
  int Number = number;
  // Returns whether the device raises it.
  code Request = request;
  // Runs when the CPU takes the interrupt.
  code Acknowledge = acknowledge;
}

// A device. Its registers must lie outside the memories.
class MappedDevice<int address> {
  // What the offsets of its registers count from.
  int Address = address;
  // Its registers.
  list<DeviceRegister> Registers = [];
  // What else it remembers.
  list<DeviceVariable> Variables = [];
  // The interrupts that it can request.
  list<InterruptLine> Lines = [];
  // Lets `Elapsed` cycles pass. It runs before each access, and when `NextEvent` says.
  code Advance = "";
  // Returns in how many cycles a line may change by itself, or 0 if none will.
  code NextEvent = "";
}

// A serial port on the simulator's standard input and output, with three registers of `bytes` each. The first gives
// the next byte that was received, or 0, and sends what is stored. In the second, bit 0 says that a byte has been
// received, bit 1 that one can be sent, and bit 2 that the input has ended. In the third, each of those bits enables
// the interrupt for its condition.
class UARTDevice<int address, int bytes, int line = -1> : MappedDevice<address> {
  let Registers = [
    DeviceRegister<"data", 0, bytes, [{ return max(takeInput(), 0); }], [{ print(Value); }]>,
    DeviceRegister<"status", bytes, bytes, [{ auto next = peekInput(); return (next >= 0) | 2 | (next == -2) << 2; }], ";">,
    DeviceRegister<"enable", !mul(2, bytes), bytes>];
  let Lines = !if(!lt(line, 0), [], [InterruptLine<line, [{
    return enable & 2 || enable & 1 && peekInput() >= 0 || enable & 4 && peekInput() == -2;
  }]>]);
}

// A timer that counts cycles, with four registers of `bytes` each: the count, the period, the control and the status.
// While bit 0 of the control is set, the count goes up. When it reaches the period, it starts again from 0 and sets
// bit 0 of the status, which a store of 1 clears. A period of 0 is the whole range. Bit 1 of the control enables the
// interrupt for the status.
class TimerDevice<int address, int bytes, int line = -1> : MappedDevice<address> {
  let Registers = [
    DeviceRegister<"count", 0, bytes>,
    DeviceRegister<"period", bytes, bytes>,
    DeviceRegister<"control", !mul(2, bytes), bytes>,
    DeviceRegister<"status", !mul(3, bytes), bytes, "", [{ status &= ~Value; }]>];
  let Lines = !if(!lt(line, 0), [], [InterruptLine<line, [{ return control & 2 && status & 1; }]>]);
  let Advance = [{
    uint<65> range = uint<65>(decltype(period)(period - 1)) + 1, left = uint<65>(decltype(count)(period - count - 1)) + 1;
    if (!(control & 1)) return;
    if (Elapsed < left) count += Elapsed;
    else { count = (Elapsed - left) % range; status |= 1; }
  }];
  let NextEvent = [{ return (control & 3) == 3 && !(status & 1) ? uint64_t(decltype(count)(period - count - 1)) + 1 : 0; }];
}

// Output pins, such as those of lamps. Each change is printed on a line of its own, in binary, as in `[00000101]`.
class OutputDevice<int address, int bytes> : MappedDevice<address> {
  let Registers = [DeviceRegister<"pins", 0, bytes, "", [{
    if (pins == decltype(pins)(Value)) return;
    pins = Value;
    print('[');
    for (int pin = width(pins) - 1; pin >= 0; pin--) print('0' + bits(pins, pin, 1));
    print(']');
    print('\n');
  }]>];
}
