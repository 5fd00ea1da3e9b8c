import { parsers } from './parsers';
import { answerCalls } from './remote';

answerCalls(parsers);
