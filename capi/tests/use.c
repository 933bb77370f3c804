// Exits with the line of the first check that fails.

#include <dagsmith.h>
#include <string.h>

#define CHECK(truth) if (!(truth)) return __LINE__

static int twice(int n) { return 2 * n; }

static const void *resolve(void *wanted, const char *name) { return strcmp(name, (char *)wanted) ? NULL : (void *)twice; }

int main(void) {
  DagsmithTarget *target = dagsmith_target_host();
  DagsmithJit *jit = dagsmith_jit_new(target, NULL);
  DagsmithBuilder *b = dagsmith_builder_new(target), *wrong = dagsmith_builder_new(target);
  dagsmith_target_free(target);

  DagsmithType word = dagsmith_type_int(b, 32);
  DagsmithFunction callback = dagsmith_declare(b, "twice", word, &word, 1);
  dagsmith_begin(b, dagsmith_declare(b, "f", word, &word, 1));
  DagsmithValue n = dagsmith_parameter(b, 0);
  CHECK(dagsmith_type_of(b, n) == word);
  dagsmith_ret(b, dagsmith_binary(b, DAGSMITH_BINARY_MAX_UNSIGNED, dagsmith_call(b, callback, &n, 1), dagsmith_int(b, word, 9)));
  dagsmith_end(b);
  DagsmithModule *built = dagsmith_builder_finish(b);
  const DagsmithModule *modules[] = {built};
  DagsmithReport *report;
  CHECK(!dagsmith_jit_add(jit, modules, 1, &report) && !report && strstr(dagsmith_error(), "`twice` is not defined"));
  CHECK(dagsmith_jit_resolve_with(jit, resolve, (void *)"twice") && dagsmith_jit_add(jit, modules, 1, &report));
  CHECK(!strcmp(dagsmith_report_function(report, 0), "f") && dagsmith_report_code_size(report, 0) > 0);
  int (*f)(int) = (int (*)(int))dagsmith_jit_address(jit, "f");
  CHECK(f(21) == 42 && f(1) == 9);
  dagsmith_report_free(report);
  dagsmith_jit_free(jit);

  DagsmithTarget *small = dagsmith_target_built_in("m16");
  const char text[] = "define i16 @g(i16 %n) { %sum = add i16 %n, %n  ret i16 %sum }";
  DagsmithModule *written = dagsmith_module_new("g.ll", text, strlen(text));
  DagsmithBytes *assembly = dagsmith_compile_to_text(small, written, NULL);
  CHECK(strstr(dagsmith_bytes_data(assembly), "add r0, r0, r0"));
  CHECK(!dagsmith_compile(small, built, NULL, NULL) && strstr(dagsmith_error(), "64-bit pointers"));

  CHECK(!dagsmith_target_built_in("m17") && strstr(dagsmith_error(), "unknown target"));
  CHECK(!dagsmith_module_verify(NULL) && !dagsmith_jit_address(NULL, NULL) && strstr(dagsmith_error(), "null pointer"));
  CHECK(dagsmith_unary(wrong, 99, 12345) == 0 && !dagsmith_builder_finish(wrong) && strstr(dagsmith_error(), "99 is no operation"));
  dagsmith_bytes_free(assembly);
  dagsmith_module_free(written);
  dagsmith_module_free(built);
  dagsmith_target_free(small);
  return 0;
}
