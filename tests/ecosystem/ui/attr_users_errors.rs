#[vprof::calls]
#[vprof::blocks]
mod group {
    pub fn plain(n: u8) {
        match n {
            0 => n.missing(),
            _ => {}
        }
    }

    pub async fn later(n: u8) {
        let _: bool = n;
    }
}

fn main() {}
