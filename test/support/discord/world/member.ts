/** An account's membership of one server. */
export class Member {
  #guild;
  nick = null;

  constructor(guild, user, roles) {
    this.#guild = guild;
    this.id = user.id;
    this.name = user.global_name ?? user.username;
    this.user = user;
    this.roles = roles;
    this.joinedAt = guild.discord.timestamp();
  }

  get guild() {
    return this.#guild;
  }

  toJson() {
    return {
      user: this.user,
      nick: this.nick,
      roles: this.roles.map(({ id }) => id),
      joined_at: this.joinedAt,
      deaf: false,
      mute: false,
      flags: 0,
    };
  }
}
