//! File extensions that promise something other than the text table.

use std::path::Path;

/// What to tell someone who had the table written to `path`, if its extension asks for more.
pub fn misleading(path: &Path) -> Option<String> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    let name = path.file_name()?.display();
    let instead = match &*extension {
        "html" | "htm" | "callgrind" | "folded" | "pprof" | "lcov" | "info" => {
            format!("save with VPROF_OUT=run.json, then use vprof show run.json -o {name}")
        }
        "svg" | "png" | "pdf" => "for a flame graph, use vprof show run.json -o report.html, or \
                                  -o stacks.folded and give that to inferno-flamegraph"
            .to_owned(),
        "xls" | "xlsx" | "ods" | "tsv" => "for a spreadsheet, use the extension .csv".to_owned(),
        "xml" | "yaml" | "yml" | "toml" | "jsonl" | "pb" | "gz" => {
            "for data, use the extension .json or .csv".to_owned()
        }
        _ => return None,
    };
    Some(format!("{} holds the text table, not {extension}; {instead}", path.display()))
}
