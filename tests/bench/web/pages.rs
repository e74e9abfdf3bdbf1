//! The two pages. Each has a button `Add`, which raises a count that it shows.

use std::fmt::Write;

const COUNTER: &str = "<p><button onclick=\"count.textContent = 'Count ' + ++this.dataset.count\" \
                       data-count=0 type=button>Add</button> <span id=count>Count 0</span>";

/// With 12 controls.
pub fn form() -> String {
    format!(
        "<title>Form</title><h1>Your details</h1>{COUNTER}<form>
        <p><label>First name <input></label> <label>Last name <input></label>
        <p><label>Email <input type=email></label> <label>Street <input></label>
        <p><label>Country <select><option>Chile<option>Kenya<option>Norway</select></label>
        <p><label><input type=radio name=by checked> By post</label>
           <label><input type=radio name=by> By courier</label>
        <p><label><input type=checkbox> Gift wrap</label>
        <p><label>Notes <textarea></textarea></label>
        <p><a href=/form>Terms</a> <button type=reset>Clear</button></form>"
    )
}

/// About 198 kB, with 600 links and 1,000 cells. Each link leads to such a page again.
pub fn long() -> String {
    const FILLER: &str = "It describes how the goods were counted, packed and sent on, who signed \
        for them at each stop along the way, and what was left over when the season had ended. The \
        figures were checked twice against the books of the house before they came to be printed.";
    let mut html = format!("<title>Long</title><h1>The yearly reports</h1>{COUNTER}");
    for number in 1..=600 {
        let link = format!("<a href=/long?report={number}>Report {number}</a>");
        write!(html, "<p>Here is the summary of {link}. {FILLER}").unwrap();
    }
    html += "<table>";
    for row in 1..=200 {
        let stock = 7000 + row;
        write!(html, "<tr><td>Part {row}<td>Shelf {}<td>{stock}<td>kg<td>in stock", row % 9)
            .unwrap();
    }
    html + "</table>"
}
