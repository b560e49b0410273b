//! What a file's extension promises.

use std::path::Path;

use super::Format;

/// The sort of contents that an extension stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    /// One that the library writes.
    Rendered(Format),
    /// One that only `vprof show` writes.
    Exported(Export),
    Markdown,
    Picture,
    Spreadsheet,
    /// Structured data in a format that vprof lacks.
    Data,
}

/// A format that is written for another program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Html,
    Callgrind,
    Folded,
    Pprof,
    Lcov,
}

impl FileType {
    /// The type that the extension of `path` names in any letter case, unless any text suits it.
    pub fn of(path: &Path) -> Option<FileType> {
        Some(match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "json" => FileType::Rendered(Format::Json),
            "csv" => FileType::Rendered(Format::Csv),
            "prom" => FileType::Rendered(Format::Prometheus),
            "html" | "htm" => FileType::Exported(Export::Html),
            "callgrind" => FileType::Exported(Export::Callgrind),
            "folded" => FileType::Exported(Export::Folded),
            "pprof" => FileType::Exported(Export::Pprof),
            "lcov" | "info" => FileType::Exported(Export::Lcov),
            "md" | "markdown" => FileType::Markdown,
            "svg" | "png" | "pdf" => FileType::Picture,
            "xls" | "xlsx" | "ods" | "tsv" => FileType::Spreadsheet,
            "xml" | "yaml" | "yml" | "toml" | "jsonl" | "pb" | "gz" => FileType::Data,
            _ => return None,
        })
    }
}

/// The format that the extension of `path` names, if the library writes it.
#[cfg(feature = "enabled")]
pub fn format(path: &Path) -> Option<Format> {
    if let FileType::Rendered(format) = FileType::of(path)? { Some(format) } else { None }
}

/// What to tell someone who had the table written to `path`, if its extension asks for more.
pub fn misleading(path: &Path) -> Option<String> {
    let (name, extension) = (path.file_name()?.display(), path.extension()?.to_ascii_lowercase());
    let instead = match FileType::of(path)? {
        FileType::Rendered(_) | FileType::Markdown => return None,
        FileType::Exported(_) => {
            format!("save with VPROF_OUT=run.json, then use vprof show run.json -o {name}")
        }
        FileType::Picture => "for a flame graph, use vprof show run.json -o report.html, or \
                              -o stacks.folded and give that to inferno-flamegraph"
            .to_owned(),
        FileType::Spreadsheet => "for a spreadsheet, use the extension .csv".to_owned(),
        FileType::Data => "for data, use the extension .json or .csv".to_owned(),
    };
    Some(format!("{} holds the text table, not {}; {instead}", path.display(), extension.display()))
}
