# Stands in for pytest: `sh runner.sh REPORT TARGET...`. Each line of a test file is a name and a shell command, which
# passes with 0 and skips with 77. A failing line named `import` keeps its file from loading.
report=$1
shift
echo "$*" >>"$HOME/runs"
export STATE="$report.state"
status=0
{
  echo '<testsuite name="pytest">'
  for file in $(find "$@" -name 'test_*.py' | sort); do
    file=${file#./}
    module=$(echo "${file%.py}" | tr / .)
    while read -r name command; do
      sh -c "$command" >/dev/null 2>&1 </dev/null
      case "$name $?" in
        "import 0") ;;
        import*) echo "<testcase name='$module'><error message='collection failure'/></testcase>"; status=1; break ;;
        *" 0") echo "<testcase classname='$module' name='$name' time='0.1'/>" ;;
        *" 77") echo "<testcase classname='$module' name='$name'><skipped/></testcase>" ;;
        *) echo "<testcase classname='$module' name='$name'><failure message='it broke'/></testcase>"; status=1 ;;
      esac
    done <"$file"
  done
  echo '</testsuite>'
} >"$report"
exit $status
