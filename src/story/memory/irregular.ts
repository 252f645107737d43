/** English words, each with the forms that no stemmer leads back to it. */
const FORMS = `become:became begin:began,begun bind:bound bite:bitten bleed:bled blow:blew,blown
  break:broke,broken bring:brought build:built burn:burnt buy:bought catch:caught choose:chose,chosen
  come:came dig:dug draw:drew,drawn dream:dreamt drink:drank drive:drove,driven eat:ate,eaten
  fall:fell,fallen feed:fed feel:felt fight:fought find:found flee:fled fly:flew,flown
  forbid:forbade,forbidden forget:forgot,forgotten forgive:forgave,forgiven freeze:froze,frozen
  get:got,gotten give:gave,given go:goes,went,gone grow:grew,grown hang:hung hear:heard
  hide:hid,hidden hold:held keep:kept kneel:knelt know:knew,known lead:led learn:learnt leave:left
  lend:lent lose:lost make:made mean:meant meet:met pay:paid ride:rode,ridden run:ran say:said
  see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken shoot:shot show:shown sing:sang,sung
  sink:sank,sunk sit:sat slay:slew,slain sleep:slept speak:spoke,spoken spend:spent stand:stood
  steal:stole,stolen strike:struck swear:swore,sworn swim:swam take:took,taken teach:taught tell:told
  think:thought throw:threw,thrown understand:understood wake:woke,woken wear:wore,worn win:won
  write:wrote,written
  child:children dwarf:dwarves elf:elves foot:feet knife:knives man:men mouse:mice thief:thieves
  tooth:teeth wife:wives wolf:wolves woman:women`;

const PLAIN_FORMS = new Map(
  FORMS.split(/\s+/).flatMap((entry) => {
    const [plain = "", ...forms] = entry.split(/[:,]/);
    return forms.map((form) => [form, plain] as const);
  }),
);

/** "steal" for "stole". Any other word is left as it is. */
export const regularForm = (word: string): string => PLAIN_FORMS.get(word) ?? word;
