//! From the fields of a node to the attributes and the children of its entry.

use gimli::constants as dw;
use gimli::{DwAt, DwTag};
use ir::{Item, Metadata, Node};

use super::entries::{Entries, is_definition};
use super::tree::{Entry, Value};
use crate::debug::{Step, constant, has_flag, sorted_variants};

impl<'a> Entries<'a> {
    pub(super) fn fill(&mut self, entry: Entry, id: Metadata, node: &Node<'a>) {
        let tag = self.tag(entry);
        for (field, item) in &node.items {
            self.field(entry, tag, node, field, item);
        }
        match node.kind {
            b"DISubprogram" => self.subprogram(entry, id, node),
            b"DISubroutineType" => {
                self.signature(entry, node, true);
                if self.is_c && node.link("types").is_some_and(|types| !self.lacks_prototype(types)) {
                    self.set_flag(entry, dw::DW_AT_prototyped);
                }
            }
            b"DIDerivedType" => self.derived(entry, tag, node),
            b"DICompositeType" | b"DIBasicType" | b"DIStringType" => self.size(entry, tag, node),
            b"DIGlobalVariable" if !has_flag(node, "isLocal", "true") => self.set_flag(entry, dw::DW_AT_external),
            _ => {}
        }
    }

    /// What one field says by itself.
    fn field(&mut self, entry: Entry, tag: DwTag, node: &Node<'a>, field: &[u8], item: &Item<'a>) {
        let link = if let Item::Node(other) = *item { Some(other) } else { None };
        let is_completing = || node.link("declaration").is_some();
        match (field, item) {
            (b"name", Item::String(name)) if !is_completing() => self.set_text(entry, dw::DW_AT_name, name),
            (b"linkageName", Item::String(name)) => self.set_text(entry, dw::DW_AT_linkage_name, name),
            (b"line", &Item::Int(line @ 1..)) => {
                if let Some(file) = node.link("file").and_then(|file| self.shared.files.number(file)) {
                    let number = self.file_number(file);
                    self.set_number(entry, dw::DW_AT_decl_file, number);
                }
                self.set_number(entry, dw::DW_AT_decl_line, line as u64);
            }
            (b"type", _) if tag == dw::DW_TAG_subprogram => {}
            (b"baseType", _) if tag == dw::DW_TAG_friend => self.link(entry, dw::DW_AT_friend, link),
            (b"type" | b"baseType", _) => self.link(entry, dw::DW_AT_type, link),
            (b"declaration" | b"specification", _) => self.link(entry, dw::DW_AT_specification, link),
            (b"vtableHolder" | b"containingType", _) => self.link(entry, dw::DW_AT_containing_type, link),
            (b"entity", _) => self.link(entry, dw::DW_AT_import, link),
            (b"align", &Item::Int(bits @ 8..)) => self.set_number(entry, dw::DW_AT_alignment, bits as u64 / 8),
            (b"encoding", _) if let Some(number) = constant(item) => {
                self.set(entry, dw::DW_AT_encoding, Value::Byte(number as u8));
            }
            (b"flags" | b"spFlags", Item::Flags(flags)) => flags.iter().for_each(|flag| self.flag(entry, flag)),
            (b"flags" | b"spFlags", _) => self.flag(entry, item),
            (b"exportSymbols", Item::Word(b"true")) => self.set_flag(entry, dw::DW_AT_export_symbols),
            (b"defaulted", Item::Word(b"true")) => self.set_flag(entry, dw::DW_AT_default_value),
            (b"isDefinition", Item::Word(b"false")) => self.set_flag(entry, dw::DW_AT_declaration),
            (b"count", Item::Int(-1)) => {}
            (b"count", _) => self.bound(entry, dw::DW_AT_count, item),
            (b"lowerBound", _) => self.bound(entry, dw::DW_AT_lower_bound, item),
            (b"upperBound", _) => self.bound(entry, dw::DW_AT_upper_bound, item),
            (b"value", Item::String(name)) => self.set_text(entry, dw::DW_AT_GNU_template_name, name),
            (b"templateParams" | b"value", &Item::Node(list)) => {
                self.module.node(list).links().for_each(|parameter| _ = self.child(parameter, entry));
            }
            (b"value", &Item::Global(global)) => self.address_as_value(entry, global),
            (b"value", _) => self.constant(entry, dw::DW_AT_const_value, item, has_flag(node, "isUnsigned", "true")),
            _ => {}
        }
    }

    fn flag(&mut self, entry: Entry, flag: &Item<'_>) {
        use Value::{Byte, Flag};
        let Item::Word(word) = *flag else { return };
        let (name, value) = match word {
            b"DIFlagPublic" => (dw::DW_AT_accessibility, Byte(dw::DW_ACCESS_public.0)),
            b"DIFlagProtected" => (dw::DW_AT_accessibility, Byte(dw::DW_ACCESS_protected.0)),
            b"DIFlagPrivate" => (dw::DW_AT_accessibility, Byte(dw::DW_ACCESS_private.0)),
            b"DIFlagVirtual" | b"DISPFlagVirtual" => (dw::DW_AT_virtuality, Byte(dw::DW_VIRTUALITY_virtual.0)),
            b"DISPFlagPureVirtual" => (dw::DW_AT_virtuality, Byte(dw::DW_VIRTUALITY_pure_virtual.0)),
            b"DIFlagTypePassByValue" => (dw::DW_AT_calling_convention, Byte(dw::DW_CC_pass_by_value.0)),
            b"DIFlagTypePassByReference" => (dw::DW_AT_calling_convention, Byte(dw::DW_CC_pass_by_reference.0)),
            b"DIFlagArtificial" if self.tag(entry) == dw::DW_TAG_pointer_type => return,
            b"DIFlagArtificial" => (dw::DW_AT_artificial, Flag),
            b"DIFlagFwdDecl" => (dw::DW_AT_declaration, Flag),
            b"DIFlagExplicit" => (dw::DW_AT_explicit, Flag),
            b"DIFlagPrototyped" if self.is_c => (dw::DW_AT_prototyped, Flag),
            b"DIFlagVector" => (dw::DW_AT_GNU_vector, Flag),
            b"DIFlagLValueReference" => (dw::DW_AT_reference, Flag),
            b"DIFlagRValueReference" => (dw::DW_AT_rvalue_reference, Flag),
            b"DIFlagExportSymbols" => (dw::DW_AT_export_symbols, Flag),
            b"DIFlagNoReturn" => (dw::DW_AT_noreturn, Flag),
            b"DIFlagEnumClass" => (dw::DW_AT_enum_class, Flag),
            b"DIFlagBigEndian" => (dw::DW_AT_endianity, Byte(dw::DW_END_big.0)),
            b"DIFlagLittleEndian" => (dw::DW_AT_endianity, Byte(dw::DW_END_little.0)),
            b"DISPFlagDeleted" => (dw::DW_AT_deleted, Flag),
            b"DISPFlagMainSubprogram" => (dw::DW_AT_main_subprogram, Flag),
            b"DIFlagObjectPointer" if self.tag(entry) == dw::DW_TAG_formal_parameter => {
                let function = self.unit.tree.parent(entry);
                return function.into_iter().for_each(|it| self.refer(it, dw::DW_AT_object_pointer, entry));
            }
            _ => return,
        };
        self.set(entry, name, value);
    }

    /// Of an array: a number, or the variable that has it.
    fn bound(&mut self, entry: Entry, name: DwAt, item: &Item<'_>) {
        match *item {
            Item::Node(variable) => self.link(entry, name, Some(variable)),
            _ => self.constant(entry, name, item, matches!(item, Item::Int(0..))),
        }
    }

    fn constant(&mut self, entry: Entry, name: DwAt, item: &Item<'_>, is_unsigned: bool) {
        let value = match *item {
            Item::Int(number) if is_unsigned => Value::Unsigned(number as u64),
            Item::Int(number) => Value::Signed(number),
            Item::Word(word @ (b"true" | b"false" | b"null")) => Value::Unsigned((word == b"true").into()),
            Item::Wide(ref number) => match number.sign_extended(number.bits().max(128)).low_u128() {
                small if small <= u64::MAX.into() => Value::Unsigned(small as u64),
                large if self.context.target.is_big_endian => Value::Block(self.unit.tree.keep(&large.to_be_bytes())),
                large => Value::Block(self.unit.tree.keep(&large.to_le_bytes())),
            },
            Item::Float(ty, ref bits) => {
                let mut bytes: Vec<u8> = bits.bytes().collect();
                if self.context.target.is_big_endian {
                    bytes.reverse();
                }
                bytes.resize(self.module.scope().size(ty) as usize, 0);
                Value::Block(self.unit.tree.keep(&bytes))
            }
            _ => return,
        };
        self.set(entry, name, value);
    }

    fn size(&mut self, entry: Entry, tag: DwTag, node: &Node<'_>) {
        let is_sized = match tag {
            dw::DW_TAG_array_type => has_flag(node, "flags", "DIFlagVector"),
            dw::DW_TAG_variant_part | dw::DW_TAG_unspecified_type => false,
            dw::DW_TAG_enumeration_type => node.integer("size").is_some(),
            _ => !has_flag(node, "flags", "DIFlagFwdDecl"),
        };
        if is_sized {
            self.set_number(entry, dw::DW_AT_byte_size, (node.integer("size").unwrap_or(0) as u64).div_ceil(8));
        }
    }

    fn derived(&mut self, entry: Entry, tag: DwTag, node: &Node<'_>) {
        let [offset, size] = ["offset", "size"].map(|field| node.integer(field).unwrap_or(0) as u64);
        match tag {
            _ if has_flag(node, "flags", "DIFlagStaticMember") => {
                [dw::DW_AT_external, dw::DW_AT_declaration].into_iter().for_each(|name| self.set_flag(entry, name));
                node.field("extraData")
                    .into_iter()
                    .for_each(|it| self.constant(entry, dw::DW_AT_const_value, it, false));
            }
            dw::DW_TAG_inheritance if has_flag(node, "flags", "DIFlagVirtual") => {
                // The base is as far away as a word says that lies so many bytes before the virtual table.
                let [copy, load, minus, plus] =
                    [dw::DW_OP_dup, dw::DW_OP_deref, dw::DW_OP_minus, dw::DW_OP_plus].map(Step::Plain);
                let way = [copy, load, Step::Unsigned(offset), minus, load, plus];
                self.set_steps(entry, dw::DW_AT_data_member_location, &way);
            }
            dw::DW_TAG_member if has_flag(node, "flags", "DIFlagBitField") => {
                self.set_number(entry, dw::DW_AT_bit_size, size);
                self.set_number(entry, dw::DW_AT_data_bit_offset, offset);
            }
            dw::DW_TAG_member | dw::DW_TAG_inheritance => {
                self.set_number(entry, dw::DW_AT_data_member_location, offset / 8);
            }
            dw::DW_TAG_ptr_to_member_type => self.link(entry, dw::DW_AT_containing_type, node.link("extraData")),
            dw::DW_TAG_pointer_type if size != 0 && size / 8 != self.shared.encoding.address_size.into() => {
                self.set_number(entry, dw::DW_AT_byte_size, size / 8);
            }
            _ => {}
        }
    }

    /// The alternatives of a Rust `enum`, and the member that tells them apart.
    pub(super) fn variants(&mut self, entry: Entry, node: &Node<'_>) {
        let discriminator = node.link("discriminator");
        if let Some(member) = discriminator.and_then(|member| self.child(member, entry)) {
            self.refer(entry, dw::DW_AT_discr, member);
        }
        let ty =
            self.module.node(discriminator.and_then(|it| self.module.node(it).link("baseType")).unwrap_or_default());
        let is_unsigned = ty.field("encoding").and_then(constant) != Some(dw::DW_ATE_signed.0.into());
        let bits = ty.integer("size").map_or(64, |bits| bits.clamp(1, 64) as u32);
        let members = match self.is_optimized {
            true => sorted_variants(self.module, node),
            false => self.module.node(node.link("elements").unwrap_or_default()).links().collect(),
        };
        for member in members {
            let variant = self.add(entry, dw::DW_TAG_variant);
            match self.module.node(member).field("extraData") {
                Some(&Item::Int(number)) if is_unsigned => {
                    self.set_number(variant, dw::DW_AT_discr_value, number as u64 & ops::low_mask(bits));
                }
                Some(value) => self.constant(variant, dw::DW_AT_discr_value, value, is_unsigned),
                None => {}
            }
            self.child(member, variant);
        }
    }

    fn subprogram(&mut self, entry: Entry, id: Metadata, node: &Node<'a>) {
        self.signature(entry, &self.module.node(node.link("type").unwrap_or_default()), !is_definition(node));
        if !has_flag(node, "spFlags", "DISPFlagLocalToUnit") {
            self.set_flag(entry, dw::DW_AT_external);
        }
        if !is_definition(node) {
            self.set_flag(entry, dw::DW_AT_declaration);
        }
        if self.unit.tree.has(entry, dw::DW_AT_virtuality) {
            let slot = Step::Unsigned(node.integer("virtualIndex").unwrap_or(0) as u64);
            self.set_steps(entry, dw::DW_AT_vtable_elem_location, &[slot]);
        }
        let is_inlined = self.inlined.contains(&id);
        if is_inlined {
            self.set(entry, dw::DW_AT_inline, Value::Byte(dw::DW_INL_inlined.0));
        }
        for item in self.module.node(node.link("retainedNodes").unwrap_or_default()).links() {
            // The variables of a block without code would seem to belong to the scope around it.
            let is_wanted = |it: Node<'_>| it.kind != b"DILocalVariable" || is_inlined && it.link("scope") == Some(id);
            if !self.known.contains_key(&item) && is_wanted(self.module.node(item)) {
                self.entry(item);
            }
        }
    }

    /// The result and the convention of a `DISubroutineType`, and its parameters unless variables describe them.
    fn signature(&mut self, entry: Entry, ty: &Node<'a>, lists_parameters: bool) {
        if let Some(convention) = ty.field("cc").and_then(constant) {
            self.set(entry, dw::DW_AT_calling_convention, Value::Byte(convention as u8));
        }
        let types = self.module.node(ty.link("types").unwrap_or_default());
        for (position, (_, item)) in types.items.iter().enumerate() {
            match (position, item) {
                (0, &Item::Node(result)) => self.link(entry, dw::DW_AT_type, Some(result)),
                (0, _) => {}
                (_, &Item::Node(ty)) if lists_parameters => {
                    let parameter = self.add(entry, dw::DW_TAG_formal_parameter);
                    self.link(parameter, dw::DW_AT_type, Some(ty));
                    if position == 1 && !self.is_c && has_flag(&self.module.node(ty), "flags", "DIFlagArtificial") {
                        self.set_flag(parameter, dw::DW_AT_artificial);
                    }
                }
                (_, Item::Node(_)) => {}
                _ => _ = self.add(entry, dw::DW_TAG_unspecified_parameters),
            }
        }
    }

    /// Whether the types are those of `f()` in C, which says nothing of its parameters.
    fn lacks_prototype(&self, types: Metadata) -> bool {
        matches!(self.module.node(types).items[..], [_, (_, Item::Word(_))])
    }
}
