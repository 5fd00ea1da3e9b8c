import { descendants, type SyntaxNode } from '../parse';
import { ancestry, type Dialect, isBlock, isCall, isComment } from './dialect';
import { isFileForOtherPlatform, isForOtherPlatform } from './other-platform';
import type { FunctionFile, NamedFunction, Pick } from './read-functions';

export interface Version {
  file: FunctionFile;
  definition: NamedFunction;
}

const generatedPath = /(\.pb(\.gw)?\.go|_pb2(_grpc)?\.py|\.min\.js|[._](gen|generated)\.\w+)$/;
const generatedMark = /@generated|\b(auto-?|automatically |code )generated\b|\bgenerated\b[^]*\bdo not (edit|modify)/i;

/** These have an effect wherever they stand, also among a logger's arguments. */
const effect = /^(await|yield|named_expression|(await|yield|update|try|(augmented_)?assignment)_expression)$/;

const isLogging = (dialect: Dialect, node: SyntaxNode): boolean =>
  node.type === 'expression_statement' &&
  dialect.logging.test(node.text) &&
  !descendants(node).some(({ type }) => effect.test(type));

/** Picks the code that no test here is expected to notice. */
export const unobserved =
  (dialect: Dialect): Pick =>
  (node) =>
    isLogging(dialect, node) || isForOtherPlatform(node);

function isMarkedGenerated({ children }: SyntaxNode): boolean {
  const code = children.findIndex((node) => !isComment(node) && node.type !== 'hash_bang_line');
  return generatedMark.test(
    children
      .slice(0, code)
      .map(({ text }) => text)
      .join('\n'),
  );
}

/** A mark counts only if the base has it too, or has no such file, so that adding one exempts nothing. */
export function fileExemption(path: string, before: SyntaxNode, after: SyntaxNode): string | undefined {
  const roots = before.children.length ? [before, after] : [after];
  if (generatedPath.test(path) || roots.every(isMarkedGenerated)) return 'it is generated';
  return roots.every(({ text }) => isFileForOtherPlatform(path, text)) ? 'it is for another platform' : undefined;
}

const stepsOf = ({ file, definition }: Version, omit?: Pick): SyntaxNode[] => file.stepsIn(definition.body, omit);

const isEmpty = (version: Version, omit?: Pick): boolean =>
  isBlock(version.definition.body) && !stepsOf(version, omit).length;

/** The value of an arrow that only prints, as in `listen(80, () => console.log('up'))`, is of no use to anyone. */
function isOneStatement(version: Version): boolean {
  const { file, definition } = version;
  const { dialect } = file;
  const { body } = definition;
  const onlyPrints = isCall(body) && (dialect.logging.test(body.text) || /^(console\.\w+|print)\(/.test(body.text));
  const steps = stepsOf(version, (node) => isLogging(dialect, node));
  return (
    (onlyPrints || dialect.returnsNothing(definition)) &&
    steps.length <= 1 &&
    steps.every((step) => !file.stepsIn(step).length)
  );
}

/** A reason must hold for both versions, because emptying a function changes what it does. */
export function functionExemption(now: Version, old: Version | undefined): string | undefined {
  const { dialect } = now.file;
  const versions = old ? [old, now] : [now];
  const onlyChanged = (omit: Pick): boolean =>
    old
      ? old.definition.head === now.definition.head &&
        old.file.spell(old.definition.body, omit) === now.file.spell(now.definition.body, omit)
      : isEmpty(now, omit);

  if (versions.every(({ definition }) => dialect.isAbstract?.(definition.node))) return 'it is abstract';
  if (versions.every((version) => isEmpty(version))) return 'its body is empty';
  if (versions.every(({ definition }) => ancestry(definition.node).some(isForOtherPlatform)))
    return 'it is for another platform';
  if (onlyChanged((node) => isLogging(dialect, node))) return 'only its logging changed';
  if (onlyChanged(unobserved(dialect))) return 'only a branch for another platform changed';
  return versions.every(isOneStatement) ? 'it is one statement and returns nothing' : undefined;
}
