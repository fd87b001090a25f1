# Model-translated from en.ftl.

## The answer

headline-operational = Tous les systèmes sont opérationnels.
headline-major_outage = Une panne touche { $names }.
headline-partial_outage = Une panne partielle touche { $names }.
headline-degraded_performance = Les performances sont dégradées pour { $names }.
headline-under_maintenance = Une maintenance est en cours pour { $names }.
headline-unknown = Aucune donnée récente pour { $names }.
headline-maintenance = Une maintenance est en cours.
headline-incidents = { $count ->
    [one] Un incident est en cours.
   *[other] { $count } incidents sont en cours.
}
headline-empty = Aucun service n’est encore affiché ici.
two-names = { $first } et { $second }
many-names = { $count } services
tally = Services opérationnels : { $well } sur { $all }
updated = Mise à jour :
stale = Cette page n’est peut-être plus à jour. Dernière mise à jour :

## Components

services = Services
state-operational = Opérationnel
state-unknown = Aucune donnée
state-under_maintenance = Maintenance
state-degraded_performance = Dégradé
state-partial_outage = Panne partielle
state-major_outage = Panne
uptime = { $percent } de disponibilité
response = Temps de réponse moyen : { $latest } ms récemment, { $highest } ms le jour le plus lent
last-days = Les { $days } derniers jours
days-ago = Il y a { $days } jours
today = Aujourd’hui
day-down = En panne pendant { $span }
day-degraded = Dégradé pendant { $span }
day-planned = En maintenance pendant { $span }
shade-up = Aucune panne
shade-brief = Perturbation mineure
shade-long = Panne de 5 min ou plus
shade-severe = Panne de 1 h ou plus, ou en cours
shade-planned = Maintenance
shade-blank = Aucune donnée
uptime-rule = La disponibilité est la part du temps surveillé des { $days } derniers jours (UTC) pendant laquelle un service n’était pas en panne, arrondie vers le bas. Le temps dégradé compte comme disponible. La maintenance et le temps sans données sont exclus.

## Incidents and maintenance

stage-investigating = En cours d’analyse
stage-identified = Cause identifiée
stage-monitoring = Sous surveillance
stage-resolved = Résolu
resolved-after = Résolu après { $span }
automatic = Automatique
affects = Concerne { $names }
timeline = Chronologie
postmortem = Analyse après incident
maintenance-running = Maintenance en cours
maintenance-coming = Maintenance prévue
recent = Incidents récents
nothing-recent = Aucun incident terminé ces { $days } derniers jours.
history = Historique
full-history = Tout l’historique
history-of = Incidents en { $month }
nothing-that-month = Aucun incident n’a été signalé ce mois-là.
current-status = État actuel

## Ways to follow the page

get-updates = Être informé
subscribe = S’abonner
choose-services = Seulement pour certains services
by-email = Par e-mail
by-email-text = Nous envoyons un lien pour confirmer l’adresse. Chaque message contient un lien de désabonnement.
by-webhook = Par webhook
by-webhook-text = Du JSON signé, envoyé à votre adresse dès que le responsable de la page l’approuve.
feed = Flux Atom
feed-text = Incidents et maintenances, pour un lecteur de flux ou un canal de discussion.
calendar = Calendrier de maintenance
calendar-text = Les travaux prévus, pour tout agenda qui accepte une adresse iCalendar.
json = JSON
json-text = L’état actuel, pour les programmes.
markdown = Markdown
markdown-text = L’état actuel, pour les terminaux et les assistants.
badge-status = état
badge-uptime = disponibilité
badge-response = réponse
badge-certificate = certificat
badge-domain = domaine
badge-expired = Expiré
badge-incident = Incident en cours
powered-by = Propulsé par Belfry
translated = Traduit par un modèle de langage.

## Dialogs

password = Mot de passe
password-title = Cette page est privée
password-text = Saisissez son mot de passe pour la consulter.
password-button = Continuer
wrong-password-title = Ce mot de passe est incorrect
wrong-password-text = Réessayez, ou demandez-le au responsable de la page.
missing-title = Il n’y a rien à cette adresse
missing-text = Le contenu a peut-être été supprimé, ou le lien est erroné.
too-many-tries-title = Trop de tentatives
too-many-tries-text = Patientez quelques minutes, puis réessayez.
unavailable-title = Cela n’a pas fonctionné
unavailable-text = Le problème vient de nous. Veuillez réessayer dans un instant.
bad-address-title = Cette adresse est inutilisable
bad-address-text = Revenez en arrière, vérifiez-la et réessayez.
check-inbox-title = Consultez votre boîte de réception
check-inbox-text = Confirmez avec le lien que nous vous envoyons. Il est valable deux jours.
await-approval-title = Votre webhook attend une approbation
await-approval-text = Une fois approuvé, les messages sont signés avec ce secret (Standard Webhooks). Copiez-le maintenant : il ne sera plus affiché.
confirm-title = Confirmez votre abonnement
confirm-text = Vous recevrez un e-mail lorsque le responsable de cette page annoncera un incident ou une maintenance.
confirm-button = Confirmer
confirmed-title = Votre abonnement est actif
confirmed-text = Chaque message contient un lien de désabonnement.
unsubscribe-title = Se désabonner ?
unsubscribe-text = Vous ne recevrez plus de messages de cette page.
unsubscribe-button = Se désabonner
unsubscribed-title = Votre abonnement est résilié
unsubscribed-text = Votre adresse a été supprimée.
dead-link-title = Ce lien n’est plus valable
dead-link-text = Il a expiré ou a déjà été utilisé.

## Mail

mail-confirm = Quelqu’un a demandé à recevoir les annonces de { $page } à cette adresse. Si ce n’est pas vous, ignorez ce message.
mail-open = Voir la page d’état

## Numbers and times

list-separator = { ", " }
decimal-mark = ,
percent = { $number } %
months = janvier février mars avril mai juin juillet août septembre octobre novembre décembre
month = { $month } { $year }
day = { $day } { $month } { $year }
moment = { $day }, { $clock } UTC
seconds = { $count } s
minutes = { $count } min
hours = { $count } h
days = { $count } j
