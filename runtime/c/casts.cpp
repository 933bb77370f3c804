// Defines: __dynamic_cast _ZTVN10__cxxabiv117__class_type_infoE _ZTVN10__cxxabiv120__si_class_type_infoE
// Defines: _ZTVN10__cxxabiv121__vmi_class_type_infoE
// `dynamic_cast`, on the records of classes that the Itanium C++ ABI lays out.
#include <stddef.h>

// A record points two words into one of these tables. Only their addresses matter.
#define TABLE(name, symbol) extern const void *const name[2] __asm__(symbol); const void *const name[2] = {}
TABLE(without_bases, "_ZTVN10__cxxabiv117__class_type_infoE");
TABLE(with_one_base, "_ZTVN10__cxxabiv120__si_class_type_infoE");
TABLE(with_any_bases, "_ZTVN10__cxxabiv121__vmi_class_type_infoE");

namespace {
struct Class {
  const void *table;
  const char *name;
};
struct Single : Class {
  const Class *base;
};
struct Multiple : Class {
  unsigned flags, count;
  struct {
    const Class *base;
    long offset_and_flags;
  } bases[];
};
enum { IS_VIRTUAL = 1, IS_PUBLIC = 2, OFFSET_SHIFT = 8 };

// An object, or a base within one.
struct Part {
  const Class *type;
  const char *address;
};

// Visits a part and all its bases, and says of each whether the way to it is public.
template <class Visitor> void walk(Part part, bool is_public, const Visitor &visit) {
  visit(part, is_public);
  if (part.type->table == with_one_base + 2)
    walk({static_cast<const Single *>(part.type)->base, part.address}, is_public, visit);
  if (part.type->table != with_any_bases + 2) return;
  auto type = static_cast<const Multiple *>(part.type);
  for (auto base = type->bases; base != type->bases + type->count; base++) {
    ptrdiff_t offset = base->offset_and_flags >> OFFSET_SHIFT;
    if (base->offset_and_flags & IS_VIRTUAL) offset = *(const ptrdiff_t *)(*(const char *const *)part.address + offset);
    walk({base->base, part.address + offset}, is_public && base->offset_and_flags & IS_PUBLIC, visit);
  }
}

// The distinct parts that a search has met.
struct Found {
  const char *address = nullptr;
  bool is_ambiguous = false, is_public = false;

  void add(const char *other, bool is_open) {
    is_ambiguous |= address && address != other;
    address = other, is_public |= is_open;
  }
  const char *only() const { return is_public && !is_ambiguous ? address : nullptr; }
};

Found find(Part wanted, Part whole) {
  Found found;
  walk(whole, true, [&](Part part, bool is_public) {
    if (part.type == wanted.type && part.address == wanted.address) found.add(part.address, is_public);
  });
  return found;
}
}

extern "C" const void *__dynamic_cast(const char *address, const Class *from, const Class *to, ptrdiff_t) {
  auto table = *(const ptrdiff_t *const *)address;
  Part given = {from, address}, whole = {(const Class *)table[-1], address + table[-2]};
  Found around, anywhere;
  walk(whole, true, [&](Part part, bool is_public) {
    if (part.type != to) return;
    anywhere.add(part.address, is_public);
    if (Found inside = find(given, part); inside.address) around.add(part.address, inside.is_public);
  });
  if (around.only()) return around.only();
  return find(given, whole).is_public ? anywhere.only() : nullptr;
}
