//! The containers of other crates that a census shows as it shows those of `std`.
//!
//! Their fields are raw pointers, so the usual derive would see nothing. Each gets a body of its own,
//! which is compiled inside its crate and may use what is private there. `macros/src/census/container.rs`
//! gives the form. If a new version no longer compiles with it, the container is left opaque.

use crate::workspace::Package;

/// What a container that derefs to a slice or a `str` holds.
const TARGET: &str = "<Self as ::__vprof::__private::census::Deref>::Target";

const SMALL_VEC: &str = "
    if this.spilled() {
        field.buffer(this.capacity(), &this[..]);
    }
    field.value_by(&**this, first);";

/// A `Bytes` owns a boxed slice, or shares a block with other `Bytes` or with a `BytesMut`. Else it is
/// static, or has an owner of any type.
const BYTES: &str = "
    let data = this.data.load(Ordering::Acquire);
    let has = |vtable: &Vtable| ::core::ptr::eq(this.vtable, vtable);
    let was_boxed = has(&PROMOTABLE_EVEN_VTABLE) || has(&PROMOTABLE_ODD_VTABLE);
    field.bytes(this);
    if was_boxed && data as usize & KIND_MASK == KIND_VEC {
        let start = data as usize - has(&PROMOTABLE_EVEN_VTABLE) as usize;
        field.block(this.ptr as usize - start + this.len, this.len);
    } else if was_boxed || has(&SHARED_VTABLE) {
        if field.is_first_pointer_to(data) {
            let bytes = unsafe { (*(data as *const Shared)).cap };
            field.blocks(2, ::core::mem::size_of::<Shared>() + bytes, 0);
        }
    } else if has(crate::BytesMut::__vprof_vtable()) {
        crate::BytesMut::__vprof_shared(data, field);
    } else if !data.is_null() {
        field.opaque(this);
    }";

const BYTES_MUT: &str = "
    impl BytesMut {
        pub(crate) fn __vprof_vtable() -> &'static Vtable {
            &SHARED_VTABLE
        }
        pub(crate) fn __vprof_shared(data: *mut (), field: &mut ::__vprof::Field<'_>) {
            if field.is_first_pointer_to(data) {
                let bytes = unsafe { (*(data as *const Shared)).vec.capacity() };
                field.blocks(2, ::core::mem::size_of::<Shared>() + bytes, 0);
            }
        }
    }
    field.bytes(this);
    if this.kind() == KIND_VEC {
        field.block((this.data as usize >> VEC_POS_OFFSET) + this.cap, this.len);
    } else {
        BytesMut::__vprof_shared(this.data as *mut (), field);
    }";

/// The helper attribute for the type `name` of `package`, on one line, if that is a known container.
pub fn option(package: &Package, name: &str) -> Option<String> {
    let mut numbers = package.version.split('.').map(|number| number.parse::<u32>().ok());
    let version = (numbers.next()??, numbers.next()??);
    let hash_table = |table: &str, item: &str, is_recent: bool| {
        let bytes = match is_recent {
            true => format!("{table}.allocation_size()"),
            false => format!("census::hash_table_bytes::<{item}>({table}.buckets())"),
        };
        format!("field.hash_table::<{item}>({bytes}, {table}.capacity() - {table}.len());")
    };
    let of_hashbrown = |table, item, rest| {
        format!("field.length(this.len()); {} {rest}", hash_table(table, item, version >= (0, 15)))
    };
    let of_indexmap = |core, rest| {
        format!("census::Container::open(&{core}, field, census::ByTrait, census::ByTrait); {rest}")
    };
    let (items, entries) =
        ("field.items_by(this.iter(), first);", "field.entries_by(this.iter(), first, second);");
    let (held, body) = match (package.name.as_str(), name) {
        ("hashbrown", "HashMap") if version >= (0, 8) => {
            ("K, V", of_hashbrown("this.table", "(K, V)", entries))
        }
        ("hashbrown", "HashSet") if version >= (0, 8) => {
            ("T", of_hashbrown("this.map.table", "T", items))
        }
        ("hashbrown", "HashTable") => ("T", of_hashbrown("this.raw", "T", items)),
        ("indexmap", _) if version < (1, 5) => return None,
        ("indexmap", "IndexMap") => ("K, V", of_indexmap("this.core", entries)),
        ("indexmap", "IndexSet") => ("T", of_indexmap("this.map.core", items)),
        ("indexmap", "Core" | "IndexMapCore") => {
            let entries = "field.length(this.entries.len()); field.buffer(this.entries.capacity(), &this.entries);";
            ("", format!("{entries} {}", hash_table("this.indices", "usize", version >= (2, 6))))
        }
        ("smallvec", "SmallVec") => (TARGET, SMALL_VEC.to_owned()),
        ("arrayvec", "ArrayVec" | "ArrayString") => {
            (TARGET, "field.value_by(&**this, first);".to_owned())
        }
        ("bytes", "Bytes" | "BytesMut") if version < (1, 2) => {
            ("", "field.bytes(this); field.opaque(this);".to_owned())
        }
        ("bytes", "Bytes") => ("", BYTES.to_owned()),
        ("bytes", "BytesMut") => ("", BYTES_MUT.to_owned()),
        _ => return None,
    };
    let body = Vec::from_iter(body.split_whitespace()).join(" ");
    Some(format!("census(__container = ({held}) {{ {body} }})"))
}
