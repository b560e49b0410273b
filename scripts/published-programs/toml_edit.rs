//! Parses a TOML document and prints it again. It allocates heavily.

fn main() {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    let document: toml_edit::DocumentMut = text.parse().unwrap();
    println!("{}", document.to_string().len());
}
