import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { OUT } from '../layout';
import { harmlessly, settings } from '../run';
import { overlayFlag, withImport } from './go-overlay';
import { sourceFiles, type Wrapper } from './program';

/** Go's own coverage would count the marks or leave them out, and a command has room for one overlay and one -exec. */
const RULES_OUT = /^--?(?:cover\w*|(?:test\.)?coverprofile|overlay|exec)(?:=(?!false)|$)/;
const SWITCH = /^--?(?:race|msan|asan|trimpath)(?:=|$)/;
const OPTION = /^--?(?:tags|mod|modfile|gcflags)(?:=|$)/;

/**
 * A mark sets a byte of a shared mapping of a file. That outlasts a killed process, costs no call, and is memory that
 * the race detector neither reports nor takes for synchronisation. coverage/go-marks.ts reads the records.
 */
const recorder = (name: string, path: string, spots: Spot[]): string => `
var ${name}_early [${spots.length}]byte
var ${name} = ${name}_early[:]
var _ = ${name}_record()
func ${name}_record() int {
	const access, count = ${name}_.PROT_READ | ${name}_.PROT_WRITE, ${spots.length}
	unit, _ := ${name}_.Getenv("COUNTERSIGN_UNIT")
	file, _ := ${name}_.Open("${OUT}/go-marks", ${name}_.O_RDWR|${name}_.O_APPEND|${name}_.O_CREAT|${name}_.O_CLOEXEC, 0644)
	defer ${name}_.Close(file)
	record := "\\n" + unit + ${JSON.stringify(`\t${path}\t${spots.map(({ line, column }) => `${line}:${column}`).join()}\t${'-'.repeat(spots.length)}`)}
	written, _ := ${name}_.Write(file, []byte(record))
	end, _ := ${name}_.Seek(file, 0, 1)
	page := (end - count) &^ int64(${name}_.Getpagesize()-1)
	marks, err := ${name}_.Mmap(file, page, int(end-page), access, ${name}_.MAP_SHARED)
	if err != nil || written != len(record) {
		marks, err = ${name}_.Mmap(-1, 0, count, access, ${name}_.MAP_PRIVATE|${name}_.MAP_ANON)
	}
	if err == nil {
		${name} = marks[len(marks)-count:]
		for at, early := range ${name}_early { ${name}[at] = '0' | early }
	}
	return 0
}
`;

/** A step may have rewritten the file since its spots were found, so a spot must begin and end as a statement does. */
function isStatement(lines: string[], { line, column, endLine, endColumn }: Spot): boolean {
  const [first = '', last = ''] = [lines[line - 1], lines[endLine - 1]];
  const begins = /(?:^|[{;:]|\belse|\*\/)\s*$/.test(first.slice(0, column)) && /^\S/.test(first.slice(column));
  return begins && /\S/.test(last[endColumn - 1] ?? '') && /^\s*(?:$|[;}]|\/[/*])/.test(last.slice(endColumn));
}

function marked(path: string, wanted: Spot[], name: string): string | undefined {
  const source = readFileSync(`${settings.root}/${path}`, 'utf8').replace(/^\uFEFF/, '');
  const lines = source.split('\n');
  const spots = wanted.filter((spot) => isStatement(lines, spot)).sort((one, other) => other.column - one.column);
  if (spots.length === 0 || /^\/\/line /m.test(source)) return undefined;
  spots.forEach(({ line, column }, index) => {
    const text = lines[line - 1] ?? '';
    const [before, mark] = [text.slice(0, column), `${name}[${index}] = '1';`];
    // The branch that is added to a chain never ends, so that a function which ends with the chain needs no return.
    const added = /\belse\s*$/.test(before) ? `if ${mark} 0 > 1 { for {} } else` : mark;
    lines[line - 1] = `${before}${added} /*line :${line}:${Buffer.byteLength(before) + 1}*/${text.slice(column)}`;
  });
  return withImport(lines.join('\n'), `${name}_`, 'syscall')?.concat(recorder(name, path, spots));
}

/** Marks can make a function too big to inline, which changes what it allocates. */
const countsAllocations = (folder: string): boolean =>
  sourceFiles('_test.go').some(
    (file) => dirname(file) === folder && harmlessly(() => readFileSync(file, 'utf8').includes('AllocsPerRun')),
  );

/** The watched files with their marks, of the packages that build with them under the flags of this command. */
export function markedFiles([program = '', ...folder]: string[], args: string[]): Record<string, string> {
  if ([...args, ...(process.env.GOFLAGS ?? '').split(' ')].some((arg) => RULES_OUT.test(arg))) return {};
  const texts: Record<string, string> = {};
  Object.entries(settings.watch ?? {}).forEach(([path, spots], index) => {
    const file = `${settings.root}/${path}`;
    const isMarkable = path.endsWith('.go') && !countsAllocations(dirname(file));
    const text = isMarkable && harmlessly(() => marked(path, spots, `countersign${index}`));
    if (text) texts[file] = text;
  });
  const packages = [...new Set(Object.keys(texts).map((file) => dirname(file)))];
  if (packages.length === 0) return {};

  const isValue = (at: number): boolean => OPTION.test(args[at - 1] ?? '') && !args[at - 1]?.includes('=');
  const flags = args.filter((arg, at) => SWITCH.test(arg) || OPTION.test(arg) || isValue(at));
  const format =
    '{{if .Export}}{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}{{range .CgoFiles}}{{$.Dir}}/{{.}}\n{{end}}{{end}}';
  const list = [...folder, 'list', '-e', '-export', '-f', format, overlayFlag(texts), ...flags, ...packages];
  const built = new Set(spawnSync(program, list, { encoding: 'utf8' }).stdout.split('\n'));
  return Object.fromEntries(Object.entries(texts).filter(([file]) => built.has(file)));
}

/** Prints the flag, if there is one, that gives marks to a program which `go build`, `run` or `install` makes. */
export const printMarksFlag: Wrapper = async (program, args) => {
  const texts = markedFiles([program], args);
  if (Object.keys(texts).length > 0) process.stdout.write(overlayFlag(texts));
  return 0;
};
