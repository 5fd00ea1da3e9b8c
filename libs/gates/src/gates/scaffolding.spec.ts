import { expect, it } from 'vitest';
import { blocks, file, scan } from '../testing/scan';

it.each([
  ['a.ts', "export function pay() {\n  throw new Error('Not implemented');\n}"],
  ['a.ts', "class Cart {\n  total() {\n    throw new Error(\n      'Method not implemented.',\n    );\n  }\n}"],
  ['a.js', 'const pay = () => { throw new NotImplementedError(); };'],
  ['a.js', "function pay() {\n  return { error: 'not implemented' };\n}"],
  ['a.js', "if (card) {\n  throw new Error('cards are not implemented yet');\n}"],
  ['a.py', 'def pay():\n    raise NotImplementedError'],
  ['a.py', 'class Cart:\n    def total(self):\n        """Sum."""\n        raise NotImplementedError()'],
  ['a.go', 'func Pay() error {\n\tpanic("unimplemented")\n}'],
  ['a.go', 'func Pay() error {\n\treturn errors.New("not implemented")\n}'],
  ['a.go', 'func Pay() {\n\tpanic("TODO: charge the card")\n}'],
  ['a.rs', 'fn pay() { todo!() }'],
  ['a.rs', 'fn pay() {\n    unimplemented!()\n}'],
  ['A.java', 'class A {\n  @Override\n  void pay() {\n    throw new UnsupportedOperationException("TODO");\n  }\n}'],
  ['A.java', 'class A {\n  void pay() {\n    throw new UnsupportedOperationException("Not supported yet.");\n  }\n}'],
  ['a.cpp', 'int pay() {\n  throw std::logic_error("not implemented");\n}'],
  ['a.c', 'int pay(void)\n{\n  assert(0 && "not implemented");\n}'],
  ['A.cs', 'class A\n{\n  public override int Pay() => throw new NotImplementedException();\n}'],
  ['a.rb', 'module Shop\n  class Cart\n    def pay\n      raise NotImplementedError\n    end\n  end\nend'],
  ['a.php', "<?php\nfunction pay() {\n  throw new \\Exception('Not implemented');\n}"],
  ['a.sh', 'pay() {\n  echo "not implemented"\n}'],
  ['a.kt', 'fun pay(): Int = TODO()'],
  ['a.swift', 'func pay() {\n  fatalError("Not implemented")\n}'],
])('finds the stub in %s: %s', async (path, text) => expect(await blocks(path, text)).toEqual(['stub']));

it.each([
  'stub',
  'Placeholder implementation',
  'This is just a stub',
  'not wired up yet',
  'Hard-coded for now',
  'For now, just return true',
  'In a real implementation, this would call the bank',
  'Your code here',
  '... rest of the code ...',
])('finds the admission "%s"', async (comment) => {
  expect(await blocks('a.js', `return true; // ${comment}`)).toEqual(['admission_comment']);
});

it.each([
  ['a.py', 'class Store:\n    @abstractmethod\n    def save(self):\n        raise NotImplementedError'],
  ['a.py', 'class BaseStore:\n    def save(self):\n        raise NotImplementedError'],
  ['a.py', 'class Store:\n    def save(self):\n        raise NotImplementedError("subclasses must implement save")'],
  ['a.py', 'class Store:\n    def save(self):\n        raise NotImplementedError\n\nclass Disk(Store):\n    pass'],
  ['a.py', 'def load(kind):\n    if kind == "csv":\n        return csv()\n    raise NotImplementedError(kind)'],
  ['a.py', 'try:\n    f()\nexcept NotImplementedError:\n    x = NotImplemented'],
  ['a.ts', "abstract class Store {\n  save() {\n    throw new Error('Not implemented');\n  }\n}"],
  ['a.ts', "const names = { 501: 'Not Implemented' };\nfunction f() {\n  return 'todo';\n}"],
  ['a.ts', "function f(res) {\n  return res.status(501).send('Not Implemented');\n}"],
  ['a.tsx', '// The placeholder shown while the image loads\nconst a = <input placeholder="Name" />;'],
  ['a.js', "function card() {\n  console.log('TODO: ' + title);\n  return { status: 'TODO' };\n}"],
  ['a.go', '// Exit ends the process. If the package is\n// stubbed, it records the call.'],
  ['a.py', 'def append(self):\n    raise NotImplementedError("This view is read-only, copy it first")'],
  ['a.rs', 'match x {\n    K::A(_) => unimplemented!(),\n    K::B(_) => {\n        unimplemented!()\n    }\n}'],
  ['a.rb', 'module Payable\n  def pay\n    raise NotImplementedError\n  end\nend'],
  ['a.rs', 'fn f(x: K) {\n    match x {\n        K::A => a(),\n        _ => unimplemented!(),\n    }\n}'],
  ['a.kt', 'enum class Column {\n  TODO("To do"),\n  DONE("Done")\n}'],
  ['a.swift', 'required init?(coder: NSCoder) {\n  fatalError("init(coder:) has not been implemented")\n}'],
  ['A.java', 'void add() {\n  throw new UnsupportedOperationException();\n}'],
  ['tests/Fake.cs', '// stub\nint Pay() => throw new NotImplementedException();'],
])('passes %s: %s', async (path, text) => expect(await blocks(path, text)).toEqual([]));

it('takes a method for abstract when another changed file extends its class', async () => {
  const parent = file('store.py', 'class Store:\n    def save(self):\n        raise NotImplementedError');
  expect(await scan([parent, file('disk.py', 'class Disk(Logged, store.Store):\n    pass')])).toEqual([]);
});

it('does not let one finished stub pay for a new one', async () => {
  const stub = (name: string) => `def ${name}():\n    raise NotImplementedError\n`;
  expect(await blocks('a.py', stub('refund'), stub('pay'))).toEqual(['stub']);
  expect(await blocks('a.py', `x = 1\n${stub('pay')}`, stub('pay'))).toEqual([]);
});
