# Model-translated from en.ftl.

## The answer

headline-operational = すべてのシステムは正常に稼働しています。
headline-major_outage = { $names }で障害が発生しています。
headline-partial_outage = { $names }の一部で障害が発生しています。
headline-degraded_performance = { $names }のパフォーマンスが低下しています。
headline-under_maintenance = { $names }はメンテナンス中です。
headline-unknown = { $names }の最新データがありません。
headline-maintenance = メンテナンスを実施しています。
headline-incidents = 未解決のインシデントが{ $count }件あります。
headline-empty = サービスはまだ登録されていません。
two-names = { $first }と{ $second }
many-names = { $count }件のサービス
tally = { $all }件中{ $well }件のサービスが正常
updated = 更新:
stale = このページは最新でない可能性があります。最終更新:

## Components

services = サービス
state-operational = 正常
state-unknown = データなし
state-under_maintenance = メンテナンス
state-degraded_performance = 性能低下
state-partial_outage = 一部障害
state-major_outage = 障害
uptime = 稼働率 { $percent }
response = 平均応答時間: 直近 { $latest } ms、最も遅い日 { $highest } ms
last-days = 過去{ $days }日間
days-ago = { $days }日前
today = 今日
day-down = 停止 { $span }
day-degraded = 性能低下 { $span }
day-planned = メンテナンス { $span }
shade-up = 停止なし
shade-brief = 軽微な障害
shade-long = 5分以上の停止
shade-severe = 1時間以上または停止中
shade-planned = メンテナンス
shade-blank = データなし
uptime-rule = 稼働率は、過去{ $days }日間（UTC）の監視時間のうちサービスが停止していなかった時間の割合です（切り捨て）。性能低下の時間は稼働として数え、メンテナンスとデータのない時間は除きます。

## Incidents and maintenance

stage-investigating = 調査中
stage-identified = 原因特定
stage-monitoring = 経過観察中
stage-resolved = 解決済み
resolved-after = { $span }で解決
automatic = 自動
affects = 影響範囲: { $names }
timeline = 経過
postmortem = 事後報告
maintenance-running = メンテナンス実施中
maintenance-coming = メンテナンス予定
recent = 最近のインシデント
nothing-recent = 過去{ $days }日間に終了したインシデントはありません。
history = 履歴
full-history = すべての履歴
history-of = { $month }のインシデント
nothing-that-month = この月に報告されたインシデントはありません。
current-status = 現在の状況

## Ways to follow the page

get-updates = 通知を受け取る
subscribe = 登録
choose-services = 一部のサービスのみ
by-email = メール
by-email-text = アドレス確認用のリンクをお送りします。すべてのメールに配信停止のリンクがあります。
by-webhook = Webhook
by-webhook-text = ページの管理者が承認すると、署名付きのJSONを指定のアドレスに送信します。
feed = Atomフィード
feed-text = インシデントとメンテナンスの情報。フィードリーダーやチャット向けです。
calendar = メンテナンスカレンダー
calendar-text = 作業予定。iCalendar形式に対応したカレンダー向けです。
json = JSON
json-text = 現在の状況。プログラム向けです。
markdown = Markdown
markdown-text = 現在の状況。ターミナルやアシスタント向けです。
badge-status = 状況
badge-uptime = 稼働率
badge-response = 応答時間
badge-certificate = 証明書
badge-domain = ドメイン
badge-expired = 期限切れ
badge-incident = インシデント発生中
powered-by = Powered by Belfry
translated = 言語モデルによる翻訳です。

## Dialogs

password = パスワード
password-title = このページは非公開です
password-text = 表示するにはパスワードを入力してください。
password-button = 続ける
wrong-password-title = パスワードが正しくありません
wrong-password-text = もう一度入力するか、ページの管理者にお問い合わせください。
missing-title = ページが見つかりません
missing-text = 削除されたか、リンクが間違っている可能性があります。
too-many-tries-title = 試行回数が多すぎます
too-many-tries-text = 数分待ってからもう一度お試しください。
unavailable-title = 処理できませんでした
unavailable-text = こちら側の問題です。しばらくしてからもう一度お試しください。
bad-address-title = このアドレスは使用できません
bad-address-text = 前のページに戻り、確認してからもう一度お試しください。
check-inbox-title = 受信トレイをご確認ください
check-inbox-text = お送りするリンクから登録を確定してください。リンクは2日間有効です。
await-approval-title = Webhookは承認待ちです
await-approval-text = 承認後、メッセージはこのシークレットで署名されます（Standard Webhooks）。再表示されないため、今すぐコピーしてください。
confirm-title = 登録の確認
confirm-text = ページの管理者がインシデントやメンテナンスを告知すると、メールが届きます。
confirm-button = 確定する
confirmed-title = 登録が完了しました
confirmed-text = すべてのメールに配信停止のリンクがあります。
unsubscribe-title = 配信を停止しますか？
unsubscribe-text = このページからのメッセージは届かなくなります。
unsubscribe-button = 配信を停止する
unsubscribed-title = 配信を停止しました
unsubscribed-text = アドレスは削除されました。
dead-link-title = このリンクは無効です
dead-link-text = 有効期限が切れたか、すでに使用されています。

## Mail

mail-confirm = このアドレスで{ $page }の通知を受け取る申し込みがありました。お心当たりがない場合は、このメールを無視してください。
mail-open = ステータスページを見る

## Numbers and times

list-separator = 、
decimal-mark = .
percent = { $number }%
months = 1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月
month = { $year }年{ $month }
day = { $year }年{ $month }{ $day }日
moment = { $day } { $clock } UTC
seconds = { $count }秒
minutes = { $count }分
hours = { $count }時間
days = { $count }日
