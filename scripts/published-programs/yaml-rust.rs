//! Loads a YAML document and writes it again, on two threads at once.

use yaml_rust::{YamlEmitter, YamlLoader};

fn main() {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    let round_trip = || {
        let mut written = String::new();
        for document in YamlLoader::load_from_str(&text).unwrap() {
            YamlEmitter::new(&mut written).dump(&document).unwrap();
        }
        written.len()
    };
    let lengths = std::thread::scope(|scope| {
        let other = scope.spawn(round_trip);
        [round_trip(), other.join().unwrap()]
    });
    println!("{:?}", lengths);
}
