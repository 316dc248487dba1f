//! How a certificate is printed.

use anyhow::Result;
use learnable_certify::Certificate;

use crate::output;
use crate::score::MOST_SHOWN;

pub(crate) fn print(certificate: &Certificate) -> Result<()> {
    output::line("")?;
    output::pairs(
        [("certificate", certificate.to_string())].into_iter().chain(certificate.facts()),
    )?;
    for mut table in certificate.tables() {
        let more = table.split_off(table.len().min(1 + 2 * MOST_SHOWN)).len();
        table.iter_mut().flatten().for_each(|cell| *cell = output::shortened(cell));
        output::line("")?;
        output::table(&table)?;
        if more > 0 {
            output::line(format_args!("and {more} more; see --json"))?;
        }
    }
    for (place, sentence) in certificate.assumptions().iter().enumerate() {
        output::line(format_args!(
            "{}- {sentence}",
            if place == 0 { "\nIt holds if:\n" } else { "" }
        ))?;
    }
    Ok(())
}
