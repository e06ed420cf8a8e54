//! Has one open LibreOffice recalculate a workbook at many points. The benchmark uses this too.

use std::fs;
use std::path::Path;
use std::process::Command;

/// A macro runs inside LibreOffice, so no time goes on a connection. Like Kriterion, LibreOffice then recalculates
/// only what the changed cells reach.
const MACRO: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">
Sub Main
  On Error GoTo Finish
  Dim how(0) As New com.sun.star.beans.PropertyValue
  how(0).Name = "Hidden"
  how(0).Value = True
  book = StarDesktop.loadComponentFromURL(ConvertToURL(Environ("WORK") + "/book.xlsx"), "_blank", 0, how())
  book.calculateAll()
  Open Environ("WORK") + "/points.txt" For Input As #1
  Line Input #1, header
  names = Split(header, "|")
  Dim cells(UBound(names))
  For i = 0 To UBound(names)
    parts = Split(names(i), "!")
    cells(i) = book.Sheets.getByName(parts(0)).getCellRangeByName(parts(1))
  Next
  Dim held(UBound(names)) As String
  Open Environ("WORK") + "/results.txt" For Output As #2
  started = GetSystemTicks()
  Do While Not EOF(1)
    Line Input #1, point
    values = Split(point, "|")
    For i = 0 To UBound(values)
      If Not (held(i) = values(i)) Then cells(i + 1).setValue(Val(values(i)))
      held(i) = values(i)
    Next
    Print #2, Str(cells(0).getValue())
  Loop
  Print #2, Str(GetSystemTicks() - started)
  Close
  book.close(True)
Finish:
  StarDesktop.terminate()
End Sub
</script:module>"#;

/// The output at each point, and the seconds that they took once the workbook was open.
pub fn recalculate(
    scratch: &Path,
    bytes: &[u8],
    output: &str,
    inputs: &[&str],
    points: &[Vec<f64>],
) -> (Vec<f64>, f64) {
    let run = |argument: &str| {
        let mut command = Command::new("soffice");
        command.arg(format!("-env:UserInstallation=file://{}", scratch.join("profile").display()));
        let output = command.args(["--headless", "--norestore", argument]).env("WORK", scratch).output();
        output.expect("LibreOffice's `soffice` on the PATH")
    };
    let module = scratch.join("profile/user/basic/Standard/Module1.xba");
    if !module.exists() {
        run("--terminate_after_init");
        fs::write(&module, MACRO).unwrap();
    }
    let line = |point: &Vec<f64>| point.iter().map(f64::to_string).collect::<Vec<_>>().join("|") + "\n";
    let points_file = format!("{output}|{}\n{}", inputs.join("|"), points.iter().map(line).collect::<String>());
    fs::write(scratch.join("points.txt"), points_file).unwrap();
    fs::write(scratch.join("book.xlsx"), bytes).unwrap();
    fs::write(scratch.join("results.txt"), "").unwrap();
    let ended = run("macro:///Standard.Module1.Main");
    let results = fs::read_to_string(scratch.join("results.txt")).unwrap();
    let mut results: Vec<f64> = results.lines().map(|line| line.trim().parse().unwrap()).collect();
    assert_eq!(results.len(), points.len() + 1, "{ended:?}");
    let milliseconds = results.pop().unwrap();
    (results, milliseconds / 1e3)
}
