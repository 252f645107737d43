import { wordSet } from "../prose/words.ts";

/** English words that only hold a sentence together. They are neither indexed nor searched for. */
export const FUNCTION_WORDS =
  wordSet(`i you he she it we they me him us them my your his her its our
  their mine yours hers ours theirs myself yourself himself herself itself ourselves themselves a an
  the this that these those who whom whose which what where when why how there here then than now not
  no all any both each every few many more most much some such other another own same only just even
  also too very so and but or nor yet as because if though although unless until while since whether
  about above across after against along among around at before behind below beneath beside between
  beyond by down during for from in inside into near of off on onto out outside over through to toward
  towards under up upon with within without am is are was were be been being do does did doing done
  have has had having can cannot could may might must shall should will would`);

/**
 * What any round may say, whatever the story is about: greetings, gestures, manner, the body, the
 * room and the commonest verbs. These help to rank passages, but never call one up by themselves.
 */
export const EVERYDAY_ENGLISH = wordSet(`hello hi hey hiya greetings welcome bye goodbye goodnight
  farewell thanks thank please sorry pardon excuse cheers ok okay yes yeah yep yup aye nope nah sure
  alright right fine good great nice cool awesome amazing wonderful lovely perfect bad better best
  wrong true fair wow oh ah aha uh um hm hmm mm huh ugh ha haha hehe lol lmao brb afk oops damn
  indeed exactly certainly course absolutely definitely really actually probably perhaps maybe anyway
  well quite rather almost already always never ever enough else still again once twice soon later
  away back forward ahead aside together alone instead little bit lot less half long short big small
  one two three first second last next new something nothing anything everything someone anyone
  everyone somebody anybody everybody nobody somewhere anywhere thing stuff way kind sort side idea
  problem matter point sense guy folks friend sir madam
  time moment minute hour day today tonight tomorrow morning afternoon evening night late early
  say said ask tell told add reply answer speak spoke talk call whisper mutter murmur mumble shout
  go goes going gone went come came get got gotten give gave given take took taken make made put set
  let keep kept hold held look see saw seen watch know knew known think thought feel felt seem want
  need like try use mean meant guess suppose wonder hope mind care agree understand understood happen
  turn move stand stood sit sat walk step leave left find found begin began start stop wait stay
  continue carry follow enter return pull push reach open close shut run ran fall fell rise rose bring
  brought hear heard listen lay lie meet met draw drew catch caught lift raise lower pick drop pass
  nod smile grin smirk laugh chuckle giggle sigh shrug frown blink wink wave bow shake shook lean
  glance stare gaze peer pause hesitate yawn stretch cough breathe breath cross fold tilt roll rub
  scratch tap clear settle rest relax sip drink eat ate sleep help work sound ready tired glad happy
  quiet quietly silent silence silently slow slowly quick quickly soft softly gently slightly
  carefully politely warmly calmly briefly simply finally suddenly deep deeply warm cold
  interesting curious strange odd funny fun weird crazy sweet pretty beautiful pleasant pleasure easy
  hard important serious honest honestly completely totally entirely truly obviously clearly basically
  hopefully mostly nearly barely merely somewhat somehow possibly likely seriously kindly happily
  loudly softer closer nearer whatever whenever however anymore everywhere nowhere onward onwards
  worry bother love enjoy appreciate believe wish care decide consider notice realize realise
  remember recall remind forget mention explain respond repeat finish end change show offer accept
  grab touch place point gesture motion approach join hurry wander stroll pace shift straighten adjust
  kneel crouch duck blush groan grunt gasp snort sniff hum whistle clap hug pat nudge squint scowl
  beam swallow exhale inhale greet gonna wanna gotta dunno kinda lemme
  head face eye eyebrow brow lip mouth throat hair hand arm finger shoulder leg foot feet voice
  room door window floor wall table chair seat cup fire air weather`);

/** The same, with function words, for text that is not English. In other languages, frequency tells. */
export const EVERYDAY_ELSEWHERE = wordSet(`hola buenas buenos días noches gracias vale bien bueno
  claro adiós asiento siento sonrío miro bonjour bonsoir salut merci oui non accord hoche tête assieds
  souris regarde hallo guten morgen abend danke bitte ja nein gut nicke setze lächle schaue ciao
  buongiorno grazie bene va che per sono olá oi obrigado obrigada sim não bom dia tudo cześć dzień
  dobry dziękuję tak nie dobrze się jest hei moi terve kiitos kyllä joo ei hyvä selvä on se että
  minä sinä hän mitä nyökkään istun istuudun alas
  привет здравствуй здравствуйте спасибо пожалуйста да нет хорошо ладно ок пока добрый доброе утро
  день вечер киваю сажусь улыбаюсь смотрю иду жду и в во на с со к у о об от до по за из для не ни но
  а или что как где когда кто это этот эта то так там тут вот уже ещё бы ли же ну я ты он она оно мы
  вы они меня мне тебя тебе его ему её ей нас нам вас вам их им мой моя твой свой себя был была было
  были есть всё все очень привіт дякую добре ні
  你好 您好 好 好的 谢谢 謝謝 再见 嗯 哦 对 行 吗 呢 吧 啊 点头 点点头 点 头 坐 坐下 笑 走 来 去 很 大家 早上 晚上
  今日 了解 大丈夫 頷 座 笑 見 行 来 君
  안녕 안녕하세요 네 예 응 아니 아니요 좋아 좋아요 그래 고마워 고맙습니다 감사합니다 알겠어 알겠습니다 나 나는 내 내가 너
  너는 네가 저 저는 그 그는 그녀 그녀는 우리 이 그리고 고개를 끄덕이고 끄덕인다 앉는다 웃는다
  مرحبا أهلا السلام عليكم شكرا نعم لا حسنا في من على إلى عن مع أن ما هل هذا هذه هو هي أنا أنت كان
  שלום תודה כן לא טוב את של על עם אני אתה הוא היא זה מה
  สวัสดี ครับ ค่ะ คะ นะ ขอบคุณ ใช่ ไม่ ได้ ฉัน ผม คุณ เขา และ ที่ ของ ใน จะ เป็น มี ว่า ไป มา พยัก หน้า นั่ง ลง`);
