#!/bin/sh
# Stands in for your app: it names the team that should answer a message.
case $(cat) in
*refund* | *invoice*) echo billing ;;
*crash* | *error*) echo technical ;;
*) echo other ;;
esac
