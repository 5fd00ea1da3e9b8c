import { Judge } from './judge';
import { answerCalls } from './remote';

answerCalls(new Judge());
