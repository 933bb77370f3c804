/* The C interface of dagsmith. docs/library.md describes it.
 *
 * A function that fails gives NULL or false, and dagsmith_error() then says why. Each object has a function that frees it,
 * which takes NULL too. No object may be used by two threads at once, except a target or a module. Names are UTF-8. */

#ifndef DAGSMITH_H
#define DAGSMITH_H

/* Generated from capi/src: UPDATE_DOCS=1 cargo test -p dagsmith-capi */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum DagsmithBinary {
  DAGSMITH_BINARY_ADD,
  DAGSMITH_BINARY_SUBTRACT,
  DAGSMITH_BINARY_MULTIPLY,
  DAGSMITH_BINARY_DIVIDE,
  DAGSMITH_BINARY_DIVIDE_UNSIGNED,
  DAGSMITH_BINARY_REMAINDER,
  DAGSMITH_BINARY_REMAINDER_UNSIGNED,
  DAGSMITH_BINARY_AND,
  DAGSMITH_BINARY_OR,
  DAGSMITH_BINARY_XOR,
  DAGSMITH_BINARY_SHIFT_LEFT,
  DAGSMITH_BINARY_SHIFT_RIGHT,
  DAGSMITH_BINARY_SHIFT_RIGHT_UNSIGNED,
  DAGSMITH_BINARY_MIN,
  DAGSMITH_BINARY_MAX,
  DAGSMITH_BINARY_MIN_UNSIGNED,
  DAGSMITH_BINARY_MAX_UNSIGNED,
} DagsmithBinary;

typedef enum DagsmithUnary {
  DAGSMITH_UNARY_NEGATE,
  DAGSMITH_UNARY_NOT,
  DAGSMITH_UNARY_ABS,
  DAGSMITH_UNARY_SQRT,
  DAGSMITH_UNARY_FLOOR,
  DAGSMITH_UNARY_CEIL,
} DagsmithUnary;

typedef enum DagsmithCompare {
  DAGSMITH_COMPARE_EQUAL,
  DAGSMITH_COMPARE_NOT_EQUAL,
  DAGSMITH_COMPARE_LESS,
  DAGSMITH_COMPARE_LESS_OR_EQUAL,
  DAGSMITH_COMPARE_GREATER,
  DAGSMITH_COMPARE_GREATER_OR_EQUAL,
  DAGSMITH_COMPARE_LESS_UNSIGNED,
  DAGSMITH_COMPARE_LESS_OR_EQUAL_UNSIGNED,
  DAGSMITH_COMPARE_GREATER_UNSIGNED,
  DAGSMITH_COMPARE_GREATER_OR_EQUAL_UNSIGNED,
} DagsmithCompare;

typedef enum DagsmithAtomic {
  DAGSMITH_ATOMIC_EXCHANGE,
  DAGSMITH_ATOMIC_ADD,
  DAGSMITH_ATOMIC_SUBTRACT,
  DAGSMITH_ATOMIC_AND,
  DAGSMITH_ATOMIC_OR,
  DAGSMITH_ATOMIC_XOR,
  DAGSMITH_ATOMIC_MIN,
  DAGSMITH_ATOMIC_MAX,
} DagsmithAtomic;

// Builds one module, a function at a time. It keeps its first error for `dagsmith_builder_finish`, so no step need be
// checked. Each step is the method of that name in Rust's `dagsmith::builder::Builder`, which has the details.
typedef struct DagsmithBuilder DagsmithBuilder;

// An object file or a text.
typedef struct DagsmithBytes DagsmithBytes;

// A program in this process, to which modules can be added.
typedef struct DagsmithJit DagsmithJit;

// LLVM IR.
typedef struct DagsmithModule DagsmithModule;

// How to compile. Wherever options are taken, NULL stands for the defaults.
typedef struct DagsmithOptions DagsmithOptions;

// The warnings about a module, and the sizes of its functions if it was compiled.
typedef struct DagsmithReport DagsmithReport;

// A loaded description.
typedef struct DagsmithTarget DagsmithTarget;

typedef uint32_t DagsmithValue;

typedef uint32_t DagsmithType;

typedef uint32_t DagsmithFunction;

typedef uint32_t DagsmithVariable;

typedef uint32_t DagsmithBlock;

// Gives the address of a name that no module defines, or NULL to have the C library searched.
typedef const void *(*DagsmithResolver)(void *context, const char *name);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why the last call of this thread failed. The text lasts until the next one fails.
const char *dagsmith_error(void);

// A zero follows the bytes, so a text is a string.
const char *dagsmith_bytes_data(const struct DagsmithBytes *bytes);

size_t dagsmith_bytes_size(const struct DagsmithBytes *bytes);

void dagsmith_bytes_free(struct DagsmithBytes *bytes);

struct DagsmithBuilder *dagsmith_builder_new(const struct DagsmithTarget *target);

// Frees the builder, and gives its module, verified. It fails if any step did.
struct DagsmithModule *dagsmith_builder_finish(struct DagsmithBuilder *builder);

// For a builder that is not to be finished.
void dagsmith_builder_free(struct DagsmithBuilder *builder);

// The operation is a `DagsmithBinary`.
DagsmithValue dagsmith_binary(struct DagsmithBuilder *builder,
                              uint32_t operation,
                              DagsmithValue left,
                              DagsmithValue right);

// The operation is a `DagsmithUnary`.
DagsmithValue dagsmith_unary(struct DagsmithBuilder *builder, uint32_t operation, DagsmithValue value);

// The comparison is a `DagsmithCompare`.
DagsmithValue dagsmith_compare(struct DagsmithBuilder *builder,
                               uint32_t comparison,
                               DagsmithValue left,
                               DagsmithValue right);

DagsmithValue dagsmith_select(struct DagsmithBuilder *builder,
                              DagsmithValue condition,
                              DagsmithValue chosen,
                              DagsmithValue otherwise);

// A cast, as in C.
DagsmithValue dagsmith_convert(struct DagsmithBuilder *builder, DagsmithValue value, DagsmithType to, bool is_signed);

DagsmithValue dagsmith_bitcast(struct DagsmithBuilder *builder, DagsmithValue value, DagsmithType to);

DagsmithValue dagsmith_splat(struct DagsmithBuilder *builder, DagsmithValue scalar, uint32_t lanes);

DagsmithValue dagsmith_extract(struct DagsmithBuilder *builder, DagsmithValue vector, DagsmithValue lane);

DagsmithValue dagsmith_insert(struct DagsmithBuilder *builder,
                              DagsmithValue vector,
                              DagsmithValue lane,
                              DagsmithValue scalar);

DagsmithValue dagsmith_shuffle(struct DagsmithBuilder *builder,
                               DagsmithValue first,
                               DagsmithValue second,
                               const uint32_t *lanes,
                               size_t count);

// Joins the active lanes by a `DagsmithBinary`.
DagsmithValue dagsmith_reduce(struct DagsmithBuilder *builder, uint32_t operation, DagsmithValue vector);

DagsmithValue dagsmith_member(struct DagsmithBuilder *builder, DagsmithValue aggregate, uint64_t index);

DagsmithValue dagsmith_with_member(struct DagsmithBuilder *builder,
                                   DagsmithValue aggregate,
                                   uint64_t index,
                                   DagsmithValue member);

DagsmithValue dagsmith_active_lanes(struct DagsmithBuilder *builder, uint32_t lanes);

DagsmithValue dagsmith_apply_mask(struct DagsmithBuilder *builder, DagsmithValue value, DagsmithValue mask);

// The fill may be 0, for none.
DagsmithValue dagsmith_unmask(struct DagsmithBuilder *builder, DagsmithValue value, DagsmithValue fill);

DagsmithValue dagsmith_stack_slot(struct DagsmithBuilder *builder, DagsmithType ty);

// `&base[index]`. If either is a vector, it gives a vector of addresses.
DagsmithValue dagsmith_element_address(struct DagsmithBuilder *builder,
                                       DagsmithType element,
                                       DagsmithValue base,
                                       DagsmithValue index);

DagsmithValue dagsmith_field_address(struct DagsmithBuilder *builder,
                                     DagsmithType structure,
                                     DagsmithValue base,
                                     uint32_t field);

DagsmithValue dagsmith_load(struct DagsmithBuilder *builder, DagsmithType ty, DagsmithValue address);

void dagsmith_store(struct DagsmithBuilder *builder, DagsmithValue value, DagsmithValue address);

// The operation is a `DagsmithAtomic`. It gives the old value.
DagsmithValue dagsmith_atomic(struct DagsmithBuilder *builder,
                              uint32_t operation,
                              DagsmithValue address,
                              DagsmithValue value);

DagsmithValue dagsmith_compare_exchange(struct DagsmithBuilder *builder,
                                        DagsmithValue address,
                                        DagsmithValue expected,
                                        DagsmithValue replacement);

DagsmithValue dagsmith_call(struct DagsmithBuilder *builder,
                            DagsmithFunction function,
                            const DagsmithValue *arguments,
                            size_t count);

DagsmithValue dagsmith_call_pointer(struct DagsmithBuilder *builder,
                                    DagsmithValue pointer,
                                    DagsmithType result,
                                    const DagsmithValue *arguments,
                                    size_t count);

// Calls one of LLVM's intrinsics by its full name, such as `llvm.sin.v8f32`.
DagsmithValue dagsmith_intrinsic(struct DagsmithBuilder *builder,
                                 const char *name,
                                 DagsmithType result,
                                 const DagsmithValue *arguments,
                                 size_t count);

// It lasts to the end of the `if`, the loop or the function that it is made in.
DagsmithVariable dagsmith_variable(struct DagsmithBuilder *builder, DagsmithValue initial);

DagsmithValue dagsmith_get(struct DagsmithBuilder *builder, DagsmithVariable variable);

// In divergent code, the inactive lanes of a vector keep their values.
void dagsmith_set(struct DagsmithBuilder *builder, DagsmithVariable variable, DagsmithValue value);

// A vector as the condition makes it divergent: what follows runs only for the lanes in which that holds.
void dagsmith_begin_if(struct DagsmithBuilder *builder, DagsmithValue condition);

void dagsmith_begin_else(struct DagsmithBuilder *builder);

void dagsmith_end_if(struct DagsmithBuilder *builder);

// If its lanes may leave one by one, `lanes` is their number, and else it is 0.
void dagsmith_begin_loop(struct DagsmithBuilder *builder, uint32_t lanes);

// Leaves the loop unless the condition holds. It must stand directly in the loop.
void dagsmith_continue_if(struct DagsmithBuilder *builder, DagsmithValue condition);

void dagsmith_end_loop(struct DagsmithBuilder *builder);

// The result is 0 if the function has none.
void dagsmith_ret(struct DagsmithBuilder *builder, DagsmithValue result);

void dagsmith_unreachable(struct DagsmithBuilder *builder);

// Blocks and PHIs are for a front end that has SSA form already, in place of variables, `if` and loops.
DagsmithBlock dagsmith_new_block(struct DagsmithBuilder *builder);

DagsmithBlock dagsmith_current_block(struct DagsmithBuilder *builder);

void dagsmith_switch_to(struct DagsmithBuilder *builder, DagsmithBlock block);

void dagsmith_jump(struct DagsmithBuilder *builder, DagsmithBlock to);

void dagsmith_branch(struct DagsmithBuilder *builder,
                     DagsmithValue condition,
                     DagsmithBlock then,
                     DagsmithBlock otherwise);

// There are `count` cases, and as many blocks.
void dagsmith_switch(struct DagsmithBuilder *builder,
                     DagsmithValue value,
                     const int64_t *cases,
                     const DagsmithBlock *blocks,
                     size_t count,
                     DagsmithBlock otherwise);

DagsmithValue dagsmith_phi(struct DagsmithBuilder *builder, DagsmithType ty);

void dagsmith_add_incoming(struct DagsmithBuilder *builder, DagsmithValue phi, DagsmithValue value, DagsmithBlock from);

DagsmithType dagsmith_type_void(struct DagsmithBuilder *builder);

// An integer of 1 bit is a truth value.
DagsmithType dagsmith_type_int(struct DagsmithBuilder *builder, uint32_t bits);

DagsmithType dagsmith_type_float(struct DagsmithBuilder *builder);

DagsmithType dagsmith_type_double(struct DagsmithBuilder *builder);

DagsmithType dagsmith_type_pointer(struct DagsmithBuilder *builder);

DagsmithType dagsmith_type_vector(struct DagsmithBuilder *builder, DagsmithType element, uint32_t lanes);

DagsmithType dagsmith_type_array(struct DagsmithBuilder *builder, DagsmithType element, uint64_t len);

DagsmithType dagsmith_type_structure(struct DagsmithBuilder *builder, const DagsmithType *fields, size_t count);

DagsmithType dagsmith_type_of(struct DagsmithBuilder *builder, DagsmithValue value);

uint64_t dagsmith_size_of(const struct DagsmithBuilder *builder, DagsmithType ty);

// A vector has the number in every lane.
DagsmithValue dagsmith_int(struct DagsmithBuilder *builder, DagsmithType ty, int64_t value);

DagsmithValue dagsmith_float(struct DagsmithBuilder *builder, DagsmithType ty, double value);

DagsmithValue dagsmith_zero(struct DagsmithBuilder *builder, DagsmithType ty);

DagsmithValue dagsmith_undefined(struct DagsmithBuilder *builder, DagsmithType ty);

// A vector, an array or a structure of constants.
DagsmithValue dagsmith_aggregate(struct DagsmithBuilder *builder,
                                 DagsmithType ty,
                                 const DagsmithValue *elements,
                                 size_t count);

// A vector of integers that count from 0.
DagsmithValue dagsmith_lane_numbers(struct DagsmithBuilder *builder, DagsmithType ty);

DagsmithValue dagsmith_byte_array(struct DagsmithBuilder *builder, const uint8_t *bytes, size_t count);

// The address of a new variable. If the name is empty, it is the module's own.
DagsmithValue dagsmith_global(struct DagsmithBuilder *builder,
                              const char *name,
                              DagsmithValue initial,
                              bool is_constant);

DagsmithValue dagsmith_external_global(struct DagsmithBuilder *builder, const char *name, DagsmithType ty);

DagsmithValue dagsmith_address_of(struct DagsmithBuilder *builder, DagsmithFunction function);

// Unless it gets a body by `dagsmith_begin`, it is defined elsewhere.
DagsmithFunction dagsmith_declare(struct DagsmithBuilder *builder,
                                  const char *name,
                                  DagsmithType result,
                                  const DagsmithType *parameters,
                                  size_t count);

DagsmithFunction dagsmith_declare_variadic(struct DagsmithBuilder *builder,
                                           const char *name,
                                           DagsmithType result,
                                           const DagsmithType *parameters,
                                           size_t count);

// A function that runs for its caller's active lanes.
DagsmithFunction dagsmith_declare_divergent(struct DagsmithBuilder *builder,
                                            const char *name,
                                            DagsmithType result,
                                            const DagsmithType *parameters,
                                            size_t count,
                                            uint32_t lanes);

void dagsmith_make_internal(struct DagsmithBuilder *builder, DagsmithFunction function);

// Starts the body of a function.
void dagsmith_begin(struct DagsmithBuilder *builder, DagsmithFunction function);

DagsmithValue dagsmith_parameter(struct DagsmithBuilder *builder, size_t index);

void dagsmith_end(struct DagsmithBuilder *builder);

// The target must be for this machine. The CPU is `native`, unless the options name one.
struct DagsmithJit *dagsmith_jit_new(const struct DagsmithTarget *target, const struct DagsmithOptions *options);

// The resolver is called, with `context`, on the thread that adds a module. It must not use this JIT.
bool dagsmith_jit_resolve_with(struct DagsmithJit *jit, DagsmithResolver resolver, void *context);

// Compiles and links modules, which may use one another and what earlier ones define. After a failure the program is as
// it was. Unless `report` is NULL, it gets the warnings and the sizes of the functions.
bool dagsmith_jit_add(struct DagsmithJit *jit,
                      const struct DagsmithModule *const *modules,
                      size_t count,
                      struct DagsmithReport **report);

// Runs the global constructors that have not run yet.
bool dagsmith_jit_start(struct DagsmithJit *jit);

// The address of a function or a variable that is not internal. It is valid until the JIT is freed.
const void *dagsmith_jit_address(const struct DagsmithJit *jit, const char *name);

// Runs the destructors, and unmaps the code.
void dagsmith_jit_free(struct DagsmithJit *jit);

// A module of text or bitcode, which is copied. Errors call it `name`.
struct DagsmithModule *dagsmith_module_new(const char *name, const void *bytes, size_t size);

// Checks all of a module without compiling it.
struct DagsmithReport *dagsmith_module_verify(const struct DagsmithModule *module);

// The module as IR that stock LLVM takes.
struct DagsmithBytes *dagsmith_module_lower(const struct DagsmithModule *module);

// What dagsmith has understood of the module, as text.
struct DagsmithBytes *dagsmith_module_to_text(const struct DagsmithModule *module);

void dagsmith_module_free(struct DagsmithModule *module);

// A warning, or NULL after the last.
const char *dagsmith_report_warning(const struct DagsmithReport *report, size_t index);

// The name of a function, or NULL after the last.
const char *dagsmith_report_function(const struct DagsmithReport *report, size_t index);

// The bytes of that function's code.
size_t dagsmith_report_code_size(const struct DagsmithReport *report, size_t index);

void dagsmith_report_free(struct DagsmithReport *report);

// The built-in target for this machine.
struct DagsmithTarget *dagsmith_target_host(void);

// A built-in target, by the name that `dagsmith target list` prints.
struct DagsmithTarget *dagsmith_target_built_in(const char *name);

// The target that a `.td` file describes.
struct DagsmithTarget *dagsmith_target_from_file(const char *path);

// What has been made from the target stays valid.
void dagsmith_target_free(struct DagsmithTarget *target);

struct DagsmithOptions *dagsmith_options_new(void);

// The CPU for functions that name none of their own. `native` is this machine's.
bool dagsmith_options_cpu(struct DagsmithOptions *options, const char *name);

// How many functions are compiled at once.
bool dagsmith_options_jobs(struct DagsmithOptions *options, size_t jobs);

bool dagsmith_options_position_independent(struct DagsmithOptions *options, bool is_pic);

// Whether the IR is optimized first. By default it is not.
bool dagsmith_options_optimize(struct DagsmithOptions *options, bool optimizes);

// Whether gdb is told of loaded code. By default it is if the process is being debugged already.
bool dagsmith_options_debugger(struct DagsmithOptions *options, bool is_told);

// Whether perf is told of loaded code. By default it is if it has started the process.
bool dagsmith_options_profiler(struct DagsmithOptions *options, bool is_told);

void dagsmith_options_free(struct DagsmithOptions *options);

// An ELF object. Unless `report` is NULL, it gets the warnings and the sizes of the functions.
struct DagsmithBytes *dagsmith_compile(const struct DagsmithTarget *target,
                                       const struct DagsmithModule *module,
                                       const struct DagsmithOptions *options,
                                       struct DagsmithReport **report);

// Assembly.
struct DagsmithBytes *dagsmith_compile_to_text(const struct DagsmithTarget *target,
                                               const struct DagsmithModule *module,
                                               const struct DagsmithOptions *options);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DAGSMITH_H */
