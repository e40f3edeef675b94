//! `cminus-grade merge`

use std::path::PathBuf;

use super::{Error, Status};
use crate::grade::merge;

#[derive(clap::Args)]
#[command(after_help = "Example:
  cminus-grade merge shard-1 shard-2 shard-3 --out reports")]
pub struct Args {
    /// The --out folder of each shard
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// Where the reports go
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    super::grade::announce(merge::run(&args.shards[0], &args.shards[1..], &args.out)?)
}
