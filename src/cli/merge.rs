//! `cminus-grade merge`

use std::path::PathBuf;

use super::{Error, Status};
use crate::grade::combine;
use crate::report::folder::{Folder, RESULTS};
use crate::results::Results;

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
    let parts = args
        .shards
        .iter()
        .map(|folder| Ok((folder.clone(), Results::read(&folder.join(RESULTS))?)));
    let results = combine::merge(parts.collect::<Result<_, Error>>()?)?;
    let mut folder = Folder::lock(&args.out)?;
    let earlier_scores = crate::report::terminal::scores(folder.earlier_results()?.as_ref());
    super::grade::publish(&mut folder, &results, &earlier_scores)
}
