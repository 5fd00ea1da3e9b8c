import { expect, it } from 'vitest';
import { isNamed } from './identity';

const JAVA = 'src/test/java/shop/RatesTest.java::heavy()';
const PHP = 'tests/RatesTest.php::Shop.Tests.RatesTest::testHeavy with data set #0';

it.each([
  [JAVA, 'shop.RatesTest::heavy()', true],
  [JAVA, 'RatesTest#heavy', true],
  [JAVA, 'src/test/java/shop/RatesTest.java', true],
  [JAVA, 'post.RatesTest', false],
  [JAVA, 'Rates', false],
  [PHP, 'Shop\\Tests\\RatesTest::testHeavy', true],
  ['test/rates.test.js::heavy', 'rates', false],
])('%s is named by %s: %s', (id, name, expected) => expect(isNamed({ id }, name)).toBe(expected));
