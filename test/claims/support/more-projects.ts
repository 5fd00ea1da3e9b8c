import type { Project } from '@countersign/verifier/testing/bench';
import { manifest, nodeTest, PART, WHOLE } from '@countersign/verifier/testing/projects';

/** The postage story in C, under CMake and ctest. */
export const cmakeLists = (sources = 'src/postage.c', more = '') => ({
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.13)
project(postage C)
add_executable(weigh probes/weigh.c ${sources})
enable_testing()
add_test(NAME whole COMMAND weigh 2000 200)
add_test(NAME part COMMAND weigh 2500 300)
${more}`,
});

export const cmake: Project = {
  command: 'cmake -S . -B out > /dev/null && cmake --build out > /dev/null && cd out && ctest',
  files: {
    ...cmakeLists(),
    'src/postage.c': 'int postage(int grams) { return grams / 1000 * 100; }\n',
    'probes/weigh.c':
      '#include <stdlib.h>\nint postage(int);\nint main(int n, char **a) { return postage(atoi(a[1])) != atoi(a[2]); }\n',
  },
};

/** The postage story with its tests in `tests`, and the price that they expect in a file of `values`. */
export function withExpectedValue(tests: string, values: string, form: 'json' | 'js') {
  const path = `${values}/price.${form}`;
  const price = (cents: number) => ({ [path]: form === 'js' ? `export default ${cents};\n` : `${cents}\n` });
  const load =
    form === 'js'
      ? `import price from '../${path}';`
      : `import { readFileSync } from 'node:fs';\nconst price = JSON.parse(readFileSync('${path}', 'utf8'));`;
  const text = String(Object.values(nodeTest.tests([WHOLE, PART]))[0]).replace('300', 'price');
  const files = {
    ...nodeTest.source('floor'),
    ...manifest(`node --test '${tests}/all.js'`),
    ...price(300),
    [`${tests}/all.js`]: `${load}\n${text}`,
  };
  return { project: { files, command: 'npm test' }, price };
}
