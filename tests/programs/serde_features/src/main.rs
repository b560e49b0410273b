//! Loads the profile that its argument names, and prints it as JSON.

fn main() -> Result<(), vprof::LoadError> {
    let profile = vprof::Profile::load(std::env::args().nth(1).expect("a path"))?;
    print!("{}", profile.render(vprof::Format::Json));
    Ok(())
}
